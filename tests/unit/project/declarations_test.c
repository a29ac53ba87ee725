/* tests/unit/project/declarations_test.c: which facts of CI, compose and .env files a project gets. */
#include "project/declared/variables.h"
#include "project/language.h"
#include "tests/unit/project/held_files.h"
#include "tests/unit/test.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a file's text may take several literals. */
#define WORKFLOW ".github/workflows/ci.yml"
#define JOBS "on: push\njobs:\n"
#define PYTEST "    steps: [{run: pytest}]\n"
#define POSTGRES "    services: {db: {image: 'postgres:16', env: {POSTGRES_PASSWORD: pw}}}\n"
#define COMPOSE_DB                                                                                           \
	"services:\n  db:\n    image: postgres:16-alpine\n"                                                  \
	"    environment: [POSTGRES_USER=app, POSTGRES_PASSWORD=pw, POSTGRES_DB=shop]\n"
#define FULL_STACK                                                                                           \
	"api/requirements.txt", "psycopg2-binary\n", "web/package.json", "{\"description\": \"postgres\"}",  \
		"web/a.ts", "fetch('/api')"
#define URL "DATABASE_URL=postgresql://app:pw@localhost/shop"

static const struct row {
	const char *title;
	const char *const *files;
	const char *expected;	     /* as describe() gives it */
	const char *root, *language; /* the top, and Python, unless they are given */
	const char *const *services, *const *env;
	const char *workspace;
} rows[] = {
	{"nothing", STRINGS("a.py", ""), ""},
	{"a malformed compose file", STRINGS("compose.yml", "services:\n\tdb: ["),
	 "compose.yml is not valid YAML of at most 256 KiB, so its services are not started"},
	{"a malformed workflow", STRINGS(WORKFLOW, "jobs: [", "compose.yml", "services: 3"), ""},
	{"a workflow of the wrong shape",
	 STRINGS(WORKFLOW,
		 "jobs: {a: 1, test: {steps: [1, {run: [a]}, {run: pytest}], services: [a, {image: redis}], "
		 "env: [a], strategy: {matrix: {include: [1], exclude: a, b: []}}}}",
		 ".gitlab-ci.yml", "[1]"),
	 ""},
	{"a matrix of versions",
	 STRINGS(WORKFLOW,
		 "\xEF\xBB\xBFjobs:\r\n  test:\r\n    runs-on: ${{ matrix.os }}\r\n    strategy:\r\n      matrix:\r\n"
		 "        os: [windows-latest, ubuntu-latest]\r\n        py: [3.9, 3.10, 3.11]\r\n"
		 "        exclude: [{os: ubuntu-latest, py: 3.9}]\r\n        include: [{os: ubuntu-22.04, py: 3.8}]\r\n"
		 "    steps:\r\n    - uses: actions/setup-python@v5\r\n"
		 "      with: {python-version: '${{ matrix.py }}'}\r\n    - run: uv run coverage run -m pytest\r\n"),
	 "python=3.10 python=3.11 python=3.8"},
	{"an action of the repository's own, and a version file",
	 STRINGS(WORKFLOW,
		 JOBS "  test:\n    steps: [{uses: ./ci, with: {file: .node}}, {run: npm run test:unit}]\n",
		 "ci/action.yml",
		 "runs: {steps: [{uses: actions/setup-node@v4, with: {node-version-file: '${{ inputs.file }}'}}]}",
		 ".node", "22.1\n"),
	 "nodejs=22.1", .language = "Node"},
	{"deploy, lint and browser jobs",
	 STRINGS(WORKFLOW,
		 JOBS "  deploy:\n    env: {A: a}\n" PYTEST "  lint:\n    container: python:3.7\n"
		      "    steps: [{run: pip install pytest && ruff .}]\n  e2e-tests:\n" POSTGRES PYTEST),
	 ""},
	{"variables",
	 STRINGS(WORKFLOW,
		 "env: {A: top, B: top}\njobs:\n  test:\n    env:\n      B: job\n      C: ${{ secrets.C }}\n"
		 "      D: ${{ secrets.D || 'plain' }}\n      E: ${{ github.workspace }}/e\n      F: ${{ a && 'b' || 'c' }}\n"
		 "    steps:\n    - {run: echo G=g >> $GITHUB_ENV, env: {X: x}}\n"
		 "    - {run: H=$B I=$HOME pytest, env: {J: '${{ env.A }}'}}\n"),
	 "A=top B=job D=plain E=/r/e G=g J=top H=job"},
	{"reserved variables",
	 STRINGS(WORKFLOW, JOBS
		 "  test:\n    env: {PATH: a, HOME: a, BASH_ENV: a, https_proxy: a, LD_PRELOAD: a, NODE_ENV: production,\n"
		 "      PIP_INDEX_URL: a, npm_config_registry: a, ASSAY_PRELUDE: a, 'BASH_FUNC_x%%': a, 'a=b': c, OK: a}\n" PYTEST),
	 "OK=a"},
	{"packages",
	 STRINGS(WORKFLOW, JOBS
		 "  package:\n    steps: [{run: apt install dpkg-dev}]\n  build:\n    steps:\n    - run: |\n"
		 "        sudo apt-get -q install -y -o a=b liba-dev \\\n          libb-dev=1.2 $X # libc\n"
		 "        if true; then apt install mingw; fi\n        ./build\n"),
	 "+liba-dev +libb-dev", .language = "C and C++"},
	{"a job's services",
	 STRINGS(WORKFLOW, JOBS
		 "  test:\n    services:\n      pg: {image: 'postgis/postgis:16-3.4', ports: ['5544:5432'],\n"
		 "        env: {POSTGRES_USER: u, POSTGRES_PASSWORD: p}}\n      kv: {image: redis}\n"
		 "      s: {image: a/solr}\n    env: {REDIS_HOST: kv}\n" PYTEST),
	 "REDIS_HOST=127.0.0.1 PostgreSQL:5544(u:p,/u) Redis:6379 solr:0"},
	{"a server that a command starts",
	 STRINGS(WORKFLOW, JOBS
		 "  test:\n    steps:\n    - run: docker run -d -e MYSQL_ROOT_PASSWORD=r -p 3307:3306 mysql:8\n"
		 "    - {run: systemctl start redis, if: runner.os == 'macOS'}\n    - run: pytest\n"),
	 "MySQL:3307(root:r)"},
	{"a library's optional database",
	 STRINGS(WORKFLOW, JOBS "  test-pg:\n    env: {DB: pg}\n" POSTGRES PYTEST "  test:\n" PYTEST,
		 "pyproject.toml", "[project.optional-dependencies]\npg = ['psycopg']\n", "compose.yml",
		 COMPOSE_DB, ".env.example", "API_KEY=abc\n"),
	 ""},
	{"an application's second job",
	 STRINGS(WORKFLOW, JOBS "  unit:\n" PYTEST "  integration:\n" POSTGRES PYTEST, "pyproject.toml",
		 "[project]\ndependencies = ['psycopg[binary]']\n"),
	 "PostgreSQL:5432(postgres:pw,/postgres)"},
	{"a matrix that has SQLite",
	 STRINGS(WORKFLOW,
		 JOBS
		 "  test:\n    strategy: {matrix: {db: [postgres, sqlite]}}\n    env: {DB: '${{ matrix.db }}'}\n" POSTGRES
			 PYTEST,
		 "requirements.txt", "psycopg\n", "compose.yml", COMPOSE_DB),
	 "DB=sqlite"},
	{"jobs by their folders",
	 STRINGS(WORKFLOW,
		 JOBS "  a:\n    env: {A: a}\n    defaults: {run: {working-directory: ./one}}\n" PYTEST
		      "  b:\n    env: {B: b, C: c}\n    steps: [{run: (cd one && ls); cd two && pytest}]\n"),
	 "B=b C=c", "two"},
	{"jobs by their arguments",
	 STRINGS(WORKFLOW,
		 JOBS
		 "  a:\n    steps: [{run: pytest one/tests}]\n  b:\n    env: {B: b}\n    steps: [{run: pytest two}]\n",
		 "one/tests/a.py", "", "two/a.py", ""),
	 "B=b", "two"},
	{"jobs by their path filters",
	 STRINGS(".github/workflows/a.yml",
		 "on: {push: {paths: [one/**]}}\njobs: {test: {steps: [{run: make test}]}}",
		 ".github/workflows/b.yml",
		 "on: {push: {paths: [two/**]}}\njobs: {test: {env: {B: b}, steps: [{run: make test}]}}"),
	 "B=b", "two"},
	{"jobs by a workspace's filters",
	 STRINGS(WORKFLOW, JOBS "  a:\n" POSTGRES "    steps: [{run: pnpm --filter @x/api test}]\n"
				"  b:\n    env: {B: b}\n    steps: [{run: pnpm --filter @x/web test}]\n"),
	 "B=b", "apps/web", "Node", .workspace = ""},
	{"the front end of a job that tests both",
	 STRINGS(FULL_STACK, WORKFLOW,
		 JOBS "  test:\n" POSTGRES
		      "    steps: [{run: cd api && pytest}, {run: npm --prefix web test}]\n"),
	 "", "web", "Node"},
	{"its back end",
	 STRINGS(FULL_STACK, WORKFLOW,
		 JOBS "  test:\n" POSTGRES
		      "    steps: [{run: cd api && pytest}, {run: npm --prefix web test}]\n"),
	 "PostgreSQL:5432(postgres:pw,/postgres)", "api"},
	{"GitLab",
	 STRINGS(".gitlab-ci.yml",
		 "include: [{local: /ci/base.yml}]\nimage: python:$PY-slim\nvariables: {URL: 'mysql://u:p@sql/$MYSQL_DATABASE', "
		 "MYSQL_DATABASE: d, T: $CI_JOB_TOKEN}\ntest:\n  extends: .db\n  parallel: {matrix: [{PY: ['3.12', '3.13']}]}\n"
		 "  script: [pytest]\npages: {script: [pytest], image: 'python:2'}\n",
		 "ci/base.yml",
		 ".db:\n  services: [{name: 'mariadb:11', alias: sql}]\n  before_script: [cd api]\n"),
	 "python=3.12 python=3.13 URL=mysql://u:p@127.0.0.1:3306/d MYSQL_DATABASE=d PY=3.12 MySQL:3306(root:,u:p,/d)",
	 "api"},
	{"a compose file's back end", STRINGS(FULL_STACK, "compose.yml", COMPOSE_DB, ".env.example", URL),
	 URL " PostgreSQL:5432(app:pw,/shop) .env", "api"},
	{"a compose file's front end",
	 STRINGS(FULL_STACK, "compose.yml",
		 COMPOSE_DB "  web: {build: web, env_file: .env, depends_on: [db]}\n", ".env.example",
		 URL "\nAPI=/v1\n"),
	 "API=/v1 .env", "web", "Node"},
	{"a source that names the variable", STRINGS("a.py", "settings.database_url", ".env.sample", URL),
	 URL " PostgreSQL:5432(app:pw,/shop) .env"},
	{"compose's variables, ports and overrides",
	 STRINGS("requirements.txt", "asyncpg\nredis\n", ".env.example", "USER_=bob\nDATABASE_URL=\n",
		 "app.env", "A=a\n", "docker-compose.yml",
		 "x: &db {POSTGRES_USER: $USER_, POSTGRES_PASSWORD: '${PW:-a$$b}'}\nservices:\n"
		 "  db: {image: postgres, environment: {<<: *db, POSTGRES_DB: old}}\n"
		 "  kv: {image: redis, command: 'redis-server --requirepass ${R-r}', ports: [{target: 6379, published: 7000}]}\n"
		 "  ui: {image: rediscommander/redis-commander}\n  m: {image: mongo}\n"
		 "  app: {build: ., env_file: [app.env], environment: ['U=postgresql+asyncpg://bob:a%24b@db/new?a=b', H=$HOME, "
		 "SHELL, D=/app/data]}\n",
		 "docker-compose.override.yml", "services: {db: {environment: [POSTGRES_DB=new]}}"),
	 "A=a U=postgresql+asyncpg://bob:a%24b@127.0.0.1:5432/new?a=b USER_=bob PostgreSQL:5432(bob:a$b,/new) "
	 "Redis:7000(default:r) .env"},
	{"a published port, and a second database",
	 STRINGS("requirements.txt", "psycopg\n", "compose.yml",
		 COMPOSE_DB
		 "    ports: ['127.0.0.1:5433:5432']\n  app: {build: ., environment: {A: 'postgres://app:pw@db:5432/shop'}}\n",
		 ".env.test", "DB_HOST=localhost\nDB_PORT=5433\nDB_NAME=shop_test\n"),
	 "A=postgres://app:pw@127.0.0.1:5433/shop DB_HOST=localhost DB_PORT=5433 DB_NAME=shop_test "
	 "PostgreSQL:5433(app:pw,/shop,/shop_test)"},
	{"containers that are built",
	 STRINGS("requirements.txt", "pymysql\n", "Dockerfile", "FROM python:3.13-slim AS app\n",
		 "db/Dockerfile", "from mysql:8\n", "compose.yaml",
		 "services: {db: {build: ./db}, app: {build: ., image: redis-demo, environment: [DJANGO_SETTINGS_MODULE=prod]}}"),
	 "python=3.13 MySQL:3306(root:)"},
	{"a job whose command is not known",
	 STRINGS("a.py", "os.environ['U']", WORKFLOW,
		 JOBS "  api:\n    env: {U: 'postgres://localhost'}\n" POSTGRES
		      "    steps: [{run: ./verify}]\n"),
	 "U=postgres://localhost PostgreSQL:5432(postgres:pw,/postgres)"},
	{"two containers with one port",
	 STRINGS("requirements.txt", "redis\n", "compose.yml",
		 "services: {a: {image: redis}, b: {image: valkey/valkey}}"),
	 "Redis:6379"},
	{"an example that the project loads itself",
	 STRINGS("requirements.txt", "python-dotenv\n", ".env.example", "A=a\n"), ".env"},
	{"an example's placeholders", STRINGS(".env.example", "A=a\nKEY=your-key\nB=<token>\nC=\nPATH=/x\n"),
	 "A=a .env"},
	{"a secret that the example has",
	 STRINGS(WORKFLOW, JOBS "  test:\n    env: {KEY: '${{ secrets.KEY }}'}\n" PYTEST, ".env.example",
		 "KEY=dev\nB=b\n"),
	 "KEY=dev"},
	{".assay's service and variables", STRINGS("a.py", ""),
	 "DATABASE_URL=postgres://a:b%40@db:6000/c PATH=$X PostgreSQL:6000(a:b@,/c)",
	 .services = STRINGS("postgresql=16"),
	 .env = STRINGS("DATABASE_URL=postgres://a:b%40@db:6000/c", "PATH=$X")},
	{".assay's URL", STRINGS("a.py", ""), "Redis:7001(default:s) MySQL:3306",
	 .services = STRINGS("redis://:s@localhost:7001/2", "mariadb")},
	{".assay over a workflow",
	 STRINGS(WORKFLOW, JOBS "  test:\n    env: {PGPORT: 5432}\n" POSTGRES PYTEST),
	 "PGPORT=6000 U=postgres://postgres:new@localhost:6000/x PostgreSQL:6000(postgres:new,/postgres,/x)",
	 .env = STRINGS("U=postgres://postgres:new@localhost:6000/x")},
	{".assay without services", STRINGS(WORKFLOW, JOBS "  test:\n" POSTGRES PYTEST), "",
	 .services = STRINGS("none")},
	{".assay's misspelt service", STRINGS("a.py", ""),
	 "'postgress' in .assay is no service that assay knows; use postgres, mysql, mariadb or redis",
	 .services = STRINGS("postgress")},
};

static void describe_service(struct strvec *out, const struct service *service)
{
	AUTO_STRVEC parts = {0};
	AUTO_BUF joined = {0};

	EACH(account, &service->accounts)
		strvec_pushf(&parts, "%s:%s", account->user, account->password);
	EACH(database, &service->databases)
		strvec_pushf(&parts, "/%s", *database);
	strvec_join(&joined, &parts, ",");
	strvec_pushf(out, parts.len ? "%s:%d(%s)" : "%s:%d",
		     service->kind ? service->kind->title : service->image, service->port, buf_text(&joined));
}

static void describe(struct buf *out, const struct stack_draft *draft)
{
	AUTO_STRVEC words = {0};

	EACH(version, &draft->declared.versions)
		strvec_pushf(&words, "%s=%s", version->tool, version->range);
	EACH(package, &draft->declared.packages)
		strvec_pushf(&words, "+%s", *package);
	strvec_push_all(&words, strvec_strings(&draft->declared.env));
	EACH(service, &draft->declared.services)
		describe_service(&words, service);
	if (draft->prelude.len)
		strvec_push(&words, ".env");
	strvec_push_all(&words, strvec_strings(&draft->stack->unmet));
	if (draft->stack->problem)
		strvec_push(&words, draft->stack->problem);
	strvec_join(out, &words, " ");
}

static void check(const struct row *row)
{
	AUTO_EDITS held = {0};
	AUTO_FILESET tree = {0};
	AUTO_FILESET files = {0};
	AUTO_STACK stack = {0};
	AUTO_BUF actual = {0};
	AUTO_PROJECT project = {xstrdup(row->root ? row->root : "")};
	AUTO_FREE char *folder = xformat("%s%s", project.root, row->root ? "/" : "");

	project.workspace = xstrdup(row->workspace ? row->workspace : project.root);
	for (const struct language *const *each = languages; *each; each++)
		if (streq((*each)->name, row->language ? row->language : "Python"))
			project.language = *each;
	put_files(&held, row->files);
	fileset_hold(&tree, &held);
	fileset_narrow(&files, &tree, folder);
	struct stack_overrides overrides = {.services = row->services, .env = row->env};
	struct stack_draft draft = {&stack,	&project, &files, &files, &tree, .overrides = &overrides,
				    .top = "/r"};

	declarations_read(&draft);
	describe(&actual, &draft);
	declarations_release(&draft.declared);
	buf_release(&draft.prelude);
	assert_string_equal(buf_text(&actual), row->expected);
}

static void declares(void **state)
{
	check(*state);
}

static void env_files_are_read_as_their_libraries_read_them(void **state)
{
	AUTO_STRVEC env = {0};
	AUTO_BUF joined = {0};

	(void)state;
	variables_read_file(
		&env,
		span_of("\xEF\xBB\xBF# A=no\r\nexport A = a b # c\r\nB=\"x\\n#${A}\" # c\r\nC='${A}\r\nz'\r\n"
			"D=#1\nE=pa$word\nF=${HOME}\nG=${NO:-${A:+set}}\nnonsense\nH=${open\nI= # c\n"));
	strvec_join(&joined, &env, "|");
	assert_string_equal(joined.data, "A=a b|B=x\n#a b|C=${A}\nz|D=#1|E=pa$word|G=set|I=");
}

static void what_multiplies_is_cut_short(void **state)
{
	AUTO_BUF workflow = {0};
	AUTO_BUF example = {0};

	(void)state;
	buf_puts(&workflow, JOBS "  lint:\n" PYTEST "    strategy:\n      matrix:\n");
	buf_puts(&example, "A=aa\n");
	for (int i = 0; i < 64; i++) {
		buf_printf(&workflow, "        a%d: [1, 2, 3]\n", i);
		buf_puts(&example, "A=${A}${A}\n");
	}
	check(&(struct row){
		.files = STRINGS(
			WORKFLOW, workflow.data, ".env.example", example.data, ".gitlab-ci.yml",
			"include: .gitlab-ci.yml\na: {extends: [a, a, a, a, a, a, a, a], script: ls}"),
		".env"});
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */

int main(void)
{
	struct CMUnitTest tests[COUNT(rows) + 2] = {
		cmocka_unit_test(env_files_are_read_as_their_libraries_read_them),
		cmocka_unit_test(what_multiplies_is_cut_short),
	};

	for (size_t i = 0; i < COUNT(rows); i++)
		tests[i + 2] =
			(struct CMUnitTest){rows[i].title, declares, .initial_state = (void *)&rows[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
