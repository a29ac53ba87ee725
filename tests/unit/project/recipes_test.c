/* tests/unit/project/recipes_test.c: the commands, links and keys of Python, Node, Go and Rust projects. */
#include "project/language.h"
#include "project/languages/python_libraries.h"
#include "tests/unit/project/held_files.h"
#include "tests/unit/test.h"
#include "util/file.h"
#include "util/path.h"
#include "util/process.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a file's text may take several literals. */
#define VENV "python3 -m venv ~/venv && "
#define PYTEST "python3 -m pytest -q"
#define PY_TEST "test_a.py", "def test_a(): pass\n"
#define BACKEND(name)                                                                                        \
	"[build-system]\nrequires = ['b']\nbuild-backend = '" name "'\n[project]\nname = 'A_b'\n"
#define MANAGE "DJANGO_SETTINGS_MODULE"
#define VITEST "vitest run --reporter=verbose"
#define BUILT(name, more)                                                                                    \
	"{\"name\": \"" name "\", \"main\": \"dist/a.js\", \"scripts\": {\"build\": \"tsc\"}" more "}"
#define PYTHON (&language_python)
#define NODE (&language_node)
#define GO (&language_go)
#define RUST (&language_rust)

extern const struct language language_python, language_node, language_go, language_rust, language_ruby;

/* It stays empty. Detection only asks where it is, so as to keep it out of the mounts. */
static char folder[] = "/tmp/assay-recipes-XXXXXX";
static struct repo *repo;

/* A project in a tree. Its workspace is the top if it is a `member`, and otherwise its root. */
struct tree {
	const struct language *language;
	const char *const *files;
	const char *root;
	bool member;
	struct stack_overrides overrides;
};

static struct stack detect(const struct tree *tree, const char *edited)
{
	const char *root = tree->root ? tree->root : "";
	AUTO_PROJECT project = {xstrdup(root), tree->language, xstrdup(tree->member ? "" : root)};
	AUTO_EDITS held = {0};
	AUTO_FILESET files = {0};
	struct stack stack = {0};

	for (const char *const *file = tree->files; *file; file += 2) {
		AUTO_FREE char *text = xformat("%s%s", file[1], streq(*file, edited) ? "\n" : "");

		edits_put(&held, *file, span_of(text));
	}
	assert_true(!edited || edits_find(&held, edited));
	fileset_hold(&files, &held);
	files.repo = repo;
	assert_int_equal(stack_detect(&stack, &files, &project, &tree->overrides,
				      &(struct stack_places){"/h", "/p", "http://127.0.0.1:81"},
				      &(struct error){0}),
			 0);
	return stack;
}

static void assert_text(const char *actual, const char *expected)
{
	assert_string_equal(actual ? actual : "(none)", expected ? expected : "(none)");
}

#define NODE_WORKSPACE                                                                                                      \
	STRINGS("pnpm-lock.yaml", "", "pnpm-workspace.yaml",                                                                \
		"\xEF\xBB\xBFpackages: # all\r\n  - '{apps,libs}/*'\r\n", "package.json",                                   \
		"{\"scripts\": {\"test\": \"vitest run\"}}", "apps/web/package.json",                                       \
		"{\"dependencies\": {\"ui\": \"workspace:*\", \"plain\": \"1\"}, \"scripts\": {\"test\": \"vitest run\"}}", \
		"libs/u i/package.json", BUILT("ui", ", \"dependencies\": {\"core\": \"*\"}"),                              \
		"libs/core/package.json", BUILT("core", ", \"devDependencies\": {\"ui\": \"*\"}"),                          \
		"libs/core/dist/.gitkeep", "", "libs/unused/package.json", BUILT("unused", ""),                             \
		"libs/plain/package.json", BUILT("plain", ""), "libs/plain/dist/a.js", "",                                  \
		"libs/plain/a.test.js", "")

#define UV_WORKSPACE                                                                                         \
	STRINGS("uv.lock", "", "pyproject.toml",                                                             \
		"tool.uv.workspace = {members = ['libs/*'], exclude = ['libs/old']}\n",                      \
		"libs/a/pyproject.toml", "[dependency-groups]\ntest = ['pytest']\n", "libs/a/test_a.py", "", \
		"libs/b/pyproject.toml", "[project.optional-dependencies]\ntests = []\n", "libs/b/b.py", "", \
		"libs/old/pyproject.toml", "[dependency-groups]\ntesting = []\n")

#define GO_WORKSPACE                                                                                         \
	STRINGS("go.work", "go 1.20\nuse (\n\t./a // first\n\t\"./b\"\n)\n", "a/go.mod", "module x/a\n",     \
		"b/go.mod", "module x/b\n", "a/a.go", "")

static struct commands {
	const char *title;
	struct tree tree;
	const char *setup, *test;
} commands[] = {
	{"an application's own group",
	 {PYTHON, STRINGS("pyproject.toml",
			  "[dependency-groups]\nmain = ['a']\ndev = ['pytest']\ndocs = ['b']\n", PY_TEST)},
	 VENV "pip install a pytest",
	 PYTEST},
	{"groups that include each other",
	 {PYTHON,
	  STRINGS("pyproject.toml",
		  "[dependency-groups]\ntest = [{include-group = 'A.b'}]\na_b = ['c', {include-group = 'test'}]\n")},
	 VENV "pip install c pytest"},
	{"pytest among the tools of developers",
	 {PYTHON,
	  STRINGS("pyproject.toml",
		  "[build-system]\n[project.optional-dependencies]\ntest = ['a']\ndev = ['pytest']\n")},
	 VENV "pip install -e '.[test,dev]' pytest"},
	{"Django in a folder",
	 {PYTHON,
	  STRINGS("requirements/base.txt", "", "requirements/local.txt", "", "requirements/production.txt",
		  "", "requirements/test.txt", "", "my site/manage.py", MANAGE, "my site/a/tests.py", "")},
	 VENV
	 "pip install -r requirements/base.txt -r requirements/test.txt -r requirements/local.txt && pip install pytest",
	 "cd './my site' && python3 manage.py test -v 2"},
	{"Django under pytest",
	 {PYTHON, STRINGS("requirements.txt", "", "manage.py", MANAGE, "pytest.ini",
			  "addopts = --ds=a.settings\n", PY_TEST)},
	 VENV "pip install -r requirements.txt && pip install pytest",
	 PYTEST},
	{"Pipenv, with a path",
	 {PYTHON, STRINGS("Pipfile.lock", "{}", "Pipfile", "[packages]\na = {path = 'libs/$(a)'}\n",
			  "libs/$(a)/setup.py", "")},
	 VENV "pipenv sync --dev && pip install pytest && pip install --no-deps -e './libs/$(a)'"},
	{"PDM",
	 {PYTHON, STRINGS("pdm.lock", "[metadata]\ngroups = ['default', 'test']\n", "pyproject.toml",
			  "[project.optional-dependencies]\ntest = []\n")},
	 VENV "pdm sync -G test && pip install pytest"},
	{"a Poetry application that is no package",
	 {PYTHON, STRINGS("pyproject.toml", "[tool]\npoetry = {name = 'a', group.test.optional = true}\n",
			  "main.py", "")},
	 VENV "poetry install --compile --no-root --with test && pip install pytest"},
	{"a C extension under uv",
	 {PYTHON, STRINGS("uv.lock", "", "setup.py", "setup(ext_modules=[])", PY_TEST)},
	 "uv sync --frozen --all-packages -p python3 && uv pip install pytest && uv pip install --upgrade 'setuptools<81' && "
	 "uv pip install setuptools",
	 "python3 setup.py -q build_ext -i && " PYTEST},
	{"maturin",
	 {PYTHON, STRINGS("pyproject.toml", BACKEND("maturin"), PY_TEST)},
	 VENV "pip install -e . pytest && pip install b pip && pip uninstall -y a-b",
	 "python3 -m pip install -q --no-build-isolation --no-deps --no-index -e . && " PYTEST},
	{"a member of a uv workspace",
	 {PYTHON, UV_WORKSPACE, "libs/a", true},
	 "uv sync --frozen --all-packages -p python3 --group test --extra tests && uv pip install pytest",
	 "cd libs/a && " PYTEST},
	{"a member that imports built members",
	 {NODE, NODE_WORKSPACE, "apps/web", true},
	 "pnpm install --frozen-lockfile",
	 "cd apps/web && (cd ../../libs/core && pnpm run build) && (cd '../../libs/u i' && pnpm run build) && " VITEST},
	{"a member with no script",
	 {NODE, NODE_WORKSPACE, "libs/plain", true},
	 "pnpm install --frozen-lockfile",
	 "cd libs/plain && cd ../.. && " VITEST " libs/plain/"},
	{"bun",
	 {NODE,
	  STRINGS("bun.lock", "", "a.test.ts", "", "package.json", "{\"dependencies\": {\"a\": \"1\"}}")},
	 "bun install --frozen-lockfile",
	 "bun test"},
	{"a family of scripts",
	 {NODE,
	  STRINGS("package.json",
		  "{\"scripts\": {\"test\": \"pnpm run \\\"/^test:.*/\\\"\", \"test:format\": \"prettier .\", "
		  "\"test:e2e\": \"cypress run\", \"test:spec\": \"vitest run\"}}")},
	 NULL,
	 VITEST},
	{"unit tests beside Playwright",
	 {NODE,
	  STRINGS("package.json",
		  "{\"scripts\": {\"test\": \"vite build && npx playwright test\", \"test:unit\": \"jest\"}}")},
	 NULL,
	 "jest --verbose"},
	{"Playwright alone",
	 {NODE, STRINGS("package.json", "{\"scripts\": {\"test\": \"playwright test\"}}", "a.test.js",
			"require('@playwright/test')")}},
	{"a member of go.work",
	 {GO, GO_WORKSPACE, "a", true},
	 "go mod download && { go list -m -f '{{.Dir}}/...' | xargs -d '\\n' go test -exec true || true; }",
	 "cd a && go test ./..."},
};

static void has_commands(void **state)
{
	const struct commands *row = *state;
	AUTO_STACK stack = detect(&row->tree, NULL);

	assert_text(stack.setup, row->setup);
	assert_text(stack.test, row->test);
}

#define NODE_PATHS(lock)                                                                                      \
	STRINGS("app/" lock, "", "app/package.json",                                                          \
		"{\"dependencies\": {\"a\": \"file:../a\", \"b\": \"link:../b\", \"c\": \"file:../c.tgz\"}}", \
		"a/a.js", "", "a/package.json", "{}", "b/b.js", "", "b/package.json", "{}", "c.tgz", "")

static struct key {
	const char *title;
	struct tree tree;
	const char *const *repeat,
		*const *spare; /* the files whose edits repeat set-up, and some whose edits do not */
} keys[] = {
	{"included requirement files",
	 {PYTHON,
	  STRINGS("app/requirements.txt",
		  "\xEF\xBB\xBF--requirement=../deps/a.txt # -r ../deps/old.txt\r\n../w/x.whl\r\n",
		  "deps/a.txt", "-c \\\n  'b c.txt'\n-r a.txt\n-rd.in\n", "deps/b c.txt", "", "deps/d.in", "",
		  "deps/old.txt", "", "w/x.whl", "", "app/a.py", ""),
	  "app"},
	 STRINGS("deps/a.txt", "deps/b c.txt", "deps/d.in", "w/x.whl"),
	 STRINGS("deps/old.txt", "app/a.py")},
	{"Python packages that are linked and copied",
	 {PYTHON, STRINGS("requirements.txt", ".\nlibs/a[x] ; python_version > '3'\nb @ file:libs/b\n",
			  "setup.py", "", "app.py", "", "libs/a/pyproject.toml", BACKEND("hatchling.build"),
			  "libs/a/a.py", "", "libs/b/pyproject.toml", BACKEND("own"), "libs/b/b.py", "")},
	 STRINGS("libs/a/pyproject.toml", "libs/b/b.py"),
	 STRINGS("app.py", "libs/a/a.py")},
	{"dependencies that a build reads from a file",
	 {PYTHON,
	  STRINGS("pyproject.toml",
		  "project.dynamic = ['dependencies']\ntool.setuptools.dynamic.dependencies.file = 'a.txt'\n",
		  "a.txt", "", "b.txt", "")},
	 STRINGS("a.txt"),
	 STRINGS("b.txt")},
	{"the user's own call of pip",
	 {PYTHON,
	  STRINGS("x/app/setup.py", "", "x/app/a.py", "", "x/app/a.txt", "-r b.txt\n", "x/app/b.txt", "",
		  "x/c/setup.py", "", "x/c/c.py", "", "x/d/setup.py", "", "x/d/d.py", ""),
	  .overrides = {"cd x/app && pip install -r a.txt ../c -e ../d"}},
	 STRINGS("x/app/b.txt", "x/c/c.py"),
	 STRINGS("x/app/a.py", "x/d/d.py")},
	{"an extension that the suite rebuilds",
	 {PYTHON, STRINGS("pyproject.toml", BACKEND("mesonpy"), "a.c", "")},
	 STRINGS("pyproject.toml"),
	 STRINGS("a.c")},
	{"an extension under the user's own suite",
	 {PYTHON, STRINGS("pyproject.toml", BACKEND("mesonpy"), "a.c", "", "a.py", ""),
	  .overrides = {.test = "pytest"}},
	 STRINGS("a.c"),
	 STRINGS("a.py")},
	{"npm's links",
	 {NODE, NODE_PATHS("package-lock.json"), "app"},
	 STRINGS("a/package.json", "c.tgz"),
	 STRINGS("a/a.js", "b/b.js")},
	{"Yarn's copies",
	 {NODE, NODE_PATHS("yarn.lock"), "app"},
	 STRINGS("a/a.js", "b/package.json"),
	 STRINGS("b/b.js")},
	{"a replaced Go module",
	 {GO,
	  STRINGS("a/go.mod", "module a\nreplace b v1.0.0 => ../b\n", "b/go.mod", "module b\n", "b/b.go", "",
		  "c/go.mod", ""),
	  "a"},
	 STRINGS("b/go.mod"),
	 STRINGS("b/b.go", "c/go.mod")},
	{"a crate outside the project",
	 {RUST,
	  STRINGS("a/Cargo.toml", "[target.'cfg(unix)'.dependencies.b]\npath = '../w/b'\n", "w/Cargo.toml",
		  "", "w/b/Cargo.toml", "", "w/b/lib.rs", ""),
	  "a"},
	 STRINGS("w/b/Cargo.toml", "w/Cargo.toml"),
	 STRINGS("w/b/lib.rs")},
	{"Bundler's lock file",
	 {&language_ruby, STRINGS("Gemfile.lock", "", "a.rb", ""), .overrides = {"bundle install"}},
	 STRINGS("Gemfile.lock"),
	 STRINGS("a.rb")},
};

static void has_key(void **state)
{
	const struct key *row = *state;
	AUTO_STACK first = detect(&row->tree, NULL);

	for (int spared = 0; spared < 2; spared++)
		for (const char *const *path = spared ? row->spare : row->repeat; *path; path++) {
			AUTO_STACK edited = detect(&row->tree, *path);

			if (streq(first.key.hex, edited.key.hex) != spared)
				fail_msg("an edit of %s must %s set-up", *path, spared ? "spare" : "repeat");
		}
}

/* Each list is joined by spaces. */
static struct links {
	const char *title;
	struct tree tree;
	const char *name, *members, *needs, *paths;
} links[] = {
	{"package.json's links",
	 {NODE, STRINGS("package.json",
			"{\"name\": \"a\", \"workspaces\": {\"packages\": [\"./x/*/\", \"!x/old\"]}, "
			"\"dependencies\": {\"b\": \"workspace:@s/c@*\", \"d\": \"portal:../d/\"}}")},
	 "a",
	 "x/* !x/old",
	 "@s/c d",
	 "../d"},
	{"pyproject.toml's links",
	 {PYTHON,
	  STRINGS("requirements.txt", "-r ../base.txt\n-e ../c\n", "pyproject.toml",
		  "[project]\nname = 'My_App'\ndependencies = ['A.b[x]>=1']\n[tool.uv]\nworkspace.members = ['x/*']\n"
		  "sources.d = [{path = '../d', marker = 'x'}]\n")},
	 "my-app",
	 "x/*",
	 "a-b",
	 "../c ../d ../base.txt"},
	{"go.mod's links",
	 {GO,
	  STRINGS("go.work", "use .\r\nuse ./b\r\n", "go.mod",
		  "module \"x/a\" // ours\nrequire (\n\ty v1.0.0\n)\nreplace (\n\ty=>../y\n\tz => w v1.0.0\n)\n",
		  "a.go", "package a\nimport (\n\tb \"x/b\"\n)\n")},
	 "x/a",
	 " b",
	 "y x/b x",
	 "../y"},
	{"Cargo.toml's links",
	 {RUST,
	  STRINGS("Cargo.toml", "[workspace]\nmembers = ['c/*']\nexclude = ['c/old']\n", "c/a/Cargo.toml",
		  "dev-dependencies = {b = {path = '../../b'}, o = {path = '../../../o'}}\n",
		  "c/old/Cargo.toml", "")},
	 NULL,
	 "c/a b c/* !c/old",
	 "",
	 "c/a b ../o"},
};

static void assert_list(const struct strvec *list, const char *expected)
{
	AUTO_BUF joined = {0};

	strvec_join(&joined, list, " ");
	assert_string_equal(buf_text(&joined), expected);
}

static void has_links(void **state)
{
	const struct links *row = *state;
	AUTO_EDITS held = {0};
	AUTO_FILESET files = {0};
	AUTO_PROJECT_LINKS found = {0};

	put_files(&held, row->tree.files);
	fileset_hold(&files, &held);
	row->tree.language->read_links(&found, &files);
	assert_text(found.name, row->name);
	assert_list(&found.members, row->members);
	assert_list(&found.needs, row->needs);
	assert_list(&found.paths, row->paths);
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static void assert_needs(const struct language *language, const char *const *texts, const char *expected)
{
	AUTO_PROJECT project = {xstrdup(""), language, xstrdup("")};
	AUTO_EDITS held = {0};
	AUTO_FILESET files = {0};
	AUTO_STRVEC needs = {0};
	struct stack_draft draft = {
		.project = &project, .files = &files, .workspace = &files, .tree = &files};

	put_files(&held, texts);
	fileset_hold(&files, &held);
	language->read_needs(&draft);
	EACH(version, &draft.declared.versions)
		strvec_pushf(&needs, "%s:%s%s", version->source, version->tool, version->range);
	declarations_release(&draft.declared);
	assert_list(&needs, expected);
}

static void manifests_require_versions(void **state)
{
	(void)state;
	assert_needs(PYTHON,
		     STRINGS("pyproject.toml",
			     "tool.poetry.dependencies.python = '^3.9'\ntool.uv.workspace.members = ['a']\n",
			     "a/pyproject.toml", "project.requires-python = '>=3.12'\n", "Pipfile",
			     "requires.python_version = '3.12'\n"),
		     "pyproject.toml:python^3.9 Pipfile:python3.12 a/pyproject.toml:python>=3.12");
	assert_needs(
		NODE,
		STRINGS("package.json",
			"{\"engines\": {\"node\": \">=12\"}, \"packageManager\": \"pnpm@11.3.0+sha512.a\"}"),
		"package.json:nodejs>=12 package.json:nodejs>=22.13");
	assert_needs(GO, STRINGS("go.mod", "go 1.22\ntoolchain go1.23.1\n"),
		     "go.mod:go>=1.22 go.mod:go>=1.23.1");
	assert_needs(
		RUST,
		STRINGS("Cargo.toml",
			"workspace.package.rust-version = '1.80'\npackage.rust-version.workspace = true\n"),
		"Cargo.toml:rust>=1.80");
}

static void dependencies_need_libraries(void **state)
{
	AUTO_PROJECT project = {xstrdup(""), PYTHON, xstrdup("")};
	AUTO_EDITS held = {0};
	AUTO_FILESET files = {0};
	AUTO_PYTHON_LOCALS locals = {0};
	struct stack_draft draft = {.project = &project, .tree = &files};

	(void)state;
	put_files(
		&held,
		STRINGS("a.txt", "Python_LDAP==3\n# pycairo\npsycopg2-binary\npsycopg[binary]\n",
			"pyproject.toml",
			"[project]\ndependencies = ['psycopg2']\noptional-dependencies.mysql = ['mysqlclient']\n"));
	fileset_hold(&files, &held);
	strvec_push(&locals.lists, "a.txt");
	strvec_push(&locals.packages, "");
	python_declare_libraries(&draft, &(struct python_sets){0}, &locals);
	assert_list(&draft.declared.packages, "libldap2-dev libsasl2-dev libpq-dev");
	declarations_release(&draft.declared);
}

static void members_share_a_layer(void **state)
{
	const struct tree pairs[][2] = {
		{{NODE, NODE_WORKSPACE, "apps/web", true}, {NODE, NODE_WORKSPACE, "libs/core", true}},
		{{PYTHON, UV_WORKSPACE, "libs/a", true}, {PYTHON, UV_WORKSPACE, "libs/b", true}},
		{{GO, GO_WORKSPACE, "a", true}, {GO, GO_WORKSPACE, "b", true}},
	};

	(void)state;
	for (size_t i = 0; i < COUNT(pairs); i++) {
		AUTO_STACK one = detect(&pairs[i][0], NULL);
		AUTO_STACK other = detect(&pairs[i][1], NULL);

		assert_string_equal(one.key.hex, other.key.hex);
	}
}

static void another_language_may_build_rust(void **state)
{
	(void)state;
	AUTO_STACK napi = detect(
		&(struct tree){
			NODE,
			STRINGS("Cargo.toml", "", "package.json",
				"{\"dependencies\": {\"a\": \"1\"}, \"scripts\": {\"build\": \"napi build\", \"test\": \"ava\"}}")},
		NULL);
	AUTO_STACK plain = detect(&(struct tree){PYTHON, STRINGS("requirements.txt", "")}, NULL);

	assert_text(napi.test, "npm run build && ava");
	assert_contains(napi.preparation, "cargo fetch");
	assert_true(strvec_has(&napi.setup_env, "CARGO_NET_OFFLINE=false"));
	assert_true(strvec_has(&napi.hosts, "index.crates.io"));
	assert_false(strvec_has(&plain.hosts, "index.crates.io"));
}

static void keeps_only_the_dependencies_that_mix_built(void **state)
{
	(void)state;
	AUTO_STACK stack = detect(
		&(struct tree){NULL,
			       STRINGS("mix.exs", "", "mix.lock", "%{\n  \"plug\": {:hex, :plug},\n}\n"),
			       .overrides = {"mix compile"}},
		NULL);

	assert_true(path_matches_any("_build/test/lib/plug/ebin/a.beam", strvec_strings(&stack.keep)));
	assert_false(path_matches_any("_build/test/lib/app/ebin/a.beam", strvec_strings(&stack.keep)));
}

static void a_lock_file_leaves_its_public_mirror(void **state)
{
	(void)state;
	AUTO_STACK stack = detect(
		&(struct tree){NODE,
			       STRINGS("a b/yarn.lock", "resolved \"https://registry.npmmirror.com/a.tgz\""),
			       "a b"},
		NULL);

	assert_contains(stack.preparation, "|//registry.yarnpkg.com/|g' '/p/a b/yarn.lock'\n");
	assert_false(strvec_has(&stack.hosts, "registry.npmmirror.com"));
}

static void go_leaves_a_workspace_that_omits_the_module(void **state)
{
	(void)state;
	AUTO_STACK member = detect(&(struct tree){GO, GO_WORKSPACE, "a", true}, NULL);
	AUTO_STACK apart = detect(&(struct tree){GO, STRINGS("go.work", "", "c/go.mod", ""), "c"}, NULL);

	assert_false(strvec_has(&member.env, "GOWORK=off"));
	assert_true(strvec_has(&apart.env, "GOWORK=off"));
}

/* With an empty home and PATH, the host's toolchains and mirrors make no difference. */
static int leave_the_host(void **state)
{
	AUTO_BUF output = {0};
	struct error err = {0};

	(void)state;
	assert_non_null(mkdtemp(folder));
	assert_int_equal(process_output(&output,
					&(struct process){STRINGS("git", "init", "-q"), .folder = folder},
					&err),
			 0);
	assert_int_equal(repo_open(&repo, folder, &err), 0);
	clearenv();
	return setenv("HOME", folder, 1) || setenv("PATH", folder, 1);
}

static int remove_repo(void **state)
{
	(void)state;
	repo_release(&repo);
	folder_remove(folder);
	return 0;
}

int main(void)
{
	struct CMUnitTest tests[7 + COUNT(commands) + COUNT(keys) + COUNT(links)] = {
		cmocka_unit_test(manifests_require_versions),
		cmocka_unit_test(dependencies_need_libraries),
		cmocka_unit_test(members_share_a_layer),
		cmocka_unit_test(another_language_may_build_rust),
		cmocka_unit_test(keeps_only_the_dependencies_that_mix_built),
		cmocka_unit_test(a_lock_file_leaves_its_public_mirror),
		cmocka_unit_test(go_leaves_a_workspace_that_omits_the_module),
	};
	struct CMUnitTest *next = tests + 7;

	for (size_t i = 0; i < COUNT(commands); i++)
		*next++ = (struct CMUnitTest){commands[i].title, has_commands, .initial_state = &commands[i]};
	for (size_t i = 0; i < COUNT(keys); i++)
		*next++ = (struct CMUnitTest){keys[i].title, has_key, .initial_state = &keys[i]};
	for (size_t i = 0; i < COUNT(links); i++)
		*next++ = (struct CMUnitTest){links[i].title, has_links, .initial_state = &links[i]};
	return cmocka_run_group_tests(tests, leave_the_host, remove_repo);
}
