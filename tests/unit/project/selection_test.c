/* tests/unit/project/selection_test.c: which projects a tree has, and which of them a change concerns. */
#include "project/discovery.h"
#include "project/language.h"
#include "project/selection.h"
#include "tests/unit/test.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a row's files are made of several literals. */
#define PYTHON(root) root "pyproject.toml", "", root "a.py", "", root "test_a.py", "def test_a(): pass"
#define NODE(root, more)                                                                                     \
	root "package.json", "{\"scripts\": {\"test\": \"jest\"}" more "}", root "a.js", "",                 \
		root "a.test.js", "test('a')"
#define GO(root, text) root "go.mod", text, root "a.go", "", root "a_test.go", "func TestA() {}"
#define SIDE_BY_SIDE PYTHON("api/"), NODE("web/", "")
#define WORKSPACE                                                                                            \
	"package.json",                                                                                      \
		"{\"workspaces\": [\"apps/*\", \"libs/*\"], \"scripts\": {\"test\": \"turbo test\"}}",       \
		NODE("apps/shop/", ", \"dependencies\": {\"ui\": \"*\"}"), NODE("apps/blog/", ""),           \
		"libs/ui/package.json", "{\"name\": \"ui\", \"dependencies\": {\"core\": \"*\"}}",           \
		"libs/ui/a.js", "", NODE("libs/core/", ", \"name\": \"core\"")

static const struct row {
	const char *title;
	const char *const *files, *const *changed;
	const char *chosen; /* each project's root and language */
} rows[] = {
	{"the nearest", STRINGS(SIDE_BY_SIDE), STRINGS("web/a.js"), "web:Node"},
	{"any kind of file", STRINGS(SIDE_BY_SIDE), STRINGS("api/templates/a.html"), "api:Python"},
	{"both", STRINGS(SIDE_BY_SIDE), STRINGS("api/a.py", "web/a.css"), "api:Python web:Node"},
	{"prose and settings at the top", STRINGS(SIDE_BY_SIDE),
	 STRINGS("README.md", ".github/workflows/a.yml"), ""},
	{"a file that any may read", STRINGS(SIDE_BY_SIDE), STRINGS("db/schema.sql"), "api:Python web:Node"},
	{"a front end below the back end", STRINGS(PYTHON(""), NODE("web/", "")),
	 STRINGS("web/a.js", "CHANGELOG.md"), "web:Node"},
	{"two at the top", STRINGS(PYTHON(""), NODE("", "")), STRINGS("a.js"), ":Node"},
	{"a Makefile that only gathers", STRINGS("Makefile", "test:\n", SIDE_BY_SIDE), STRINGS("Makefile"),
	 "api:Python web:Node"},
	{"a Makefile over loose tests",
	 STRINGS("Makefile", "test:\n", "a.py", "", "test_a.py", "def test_a(): pass"), STRINGS("a.py"),
	 ":C and C++"},
	{"a package.json with no JavaScript",
	 STRINGS("package.json", "{}", "a.py", "", "test_a.py", "def test_a(): pass"),
	 STRINGS("package.json"), ":Python"},
	{"examples and fixtures", STRINGS(PYTHON(""), PYTHON("examples/a/"), PYTHON("tests/data/a/")),
	 STRINGS("examples/a/a.py", "tests/data/a/a.py"), ":Python"},
	{"a module called setup.py",
	 STRINGS(PYTHON(""), "app/__init__.py", "", "app/setup.py", "", "app/test_b.py",
		 "def test_a(): pass"),
	 STRINGS("app/setup.py"), ":Python"},
	{"a project with no tests", STRINGS(PYTHON(""), "deploy/requirements.txt", "", "deploy/a.py", ""),
	 STRINGS("deploy/a.py"), ":Python"},
	{"another language's suite is no stand-in",
	 STRINGS(NODE("", ""), "mix.exs", "", "lib/a.ex", "", "test/a_test.exs", "doctest A"),
	 STRINGS("lib/a.ex"), ":Elixir"},
	{"an extension", STRINGS(PYTHON(""), "rust/Cargo.toml", "", "rust/src/lib.rs", ""),
	 STRINGS("rust/src/lib.rs"), ":Python rust:Rust"},
	{"an application called docs", STRINGS(WORKSPACE, NODE("apps/docs/", "")), STRINGS("apps/docs/a.js"),
	 "apps/docs:Node"},
	{"an import by a relative path",
	 STRINGS(NODE("shared/", ""), NODE("web/", ""), "web/b.js", "require('../shared/b.js')"),
	 STRINGS("shared/a.js"), "shared:Node web:Node"},
	{"data that another project reads",
	 STRINGS(SIDE_BY_SIDE, "api/b.py", "open(TOP / 'web' / 'rates.json')"), STRINGS("web/rates.json"),
	 "api:Python web:Node"},
	{"a back end that only serves the build", STRINGS(SIDE_BY_SIDE, "api/b.py", "STATIC = '../web/dist'"),
	 STRINGS("web/a.js"), "web:Node"},
	{"a member", STRINGS(WORKSPACE), STRINGS("apps/blog/a.js"), "apps/blog:Node"},
	{"a member with no tests, whatever its files are called",
	 STRINGS(WORKSPACE, "apps/mail/package.json", "{}", "apps/mail/test_mail.js", "", "vitest.config.js",
		 "import a from 'vitest'"),
	 STRINGS("apps/mail/a.js"), "apps/mail:Node"},
	{"what depends on a member", STRINGS(WORKSPACE), STRINGS("libs/core/a.js"),
	 "apps/shop:Node libs/core:Node libs/ui:Node"},
	{"a workspace's lock file", STRINGS(WORKSPACE), STRINGS("package-lock.json"),
	 "apps/blog:Node apps/shop:Node libs/core:Node"},
	{"Go modules side by side", STRINGS(GO("", "module a\n"), GO("b/", "module b\n")), STRINGS("b/a.go"),
	 "b:Go"},
	{"a replaced module",
	 STRINGS(GO("a/", "module a\n"), GO("b/", "module b\nrequire a v0.0.0\nreplace a => ../a\n"),
		 GO("c/", "module c\n")),
	 STRINGS("a/a.go"), "a:Go b:Go"},
	{"go.work",
	 STRINGS("go.work", "use (\n./a\n./b\n)\n", GO("a/", "module x/a\n"),
		 GO("b/", "module x/b\nrequire x/a v0.1.0\n")),
	 STRINGS("a/a.go"), "a:Go b:Go"},
	{"a Cargo workspace is one",
	 STRINGS("Cargo.toml", "[workspace]\nmembers = ['crates/*']\n", "crates/a/Cargo.toml", "",
		 "crates/a/src/lib.rs", ""),
	 STRINGS("crates/a/src/lib.rs"), ":Rust"},
};

/* Detection asks where the repository is, so as never to show it to a sandbox. */
static struct repo *repo;

/* A plan of files that are held in memory, which must outlive it. */
static void plan_of(struct plan *plan, struct edits *held, const char *const *files)
{
	static const struct project_config config;
	static const struct plan_options options = {.config = &config,
						    .places = {"/h", "/top", "http://127.0.0.1:81"}};

	for (; *files; files += 2)
		edits_put(held, files[0], span_of(files[1]));
	*plan = (struct plan){&options};
	fileset_hold(&plan->files, held);
	plan->files.repo = repo;
	projects_find(&plan->projects, &plan->files, &config);
	plan->stacks = xalloc(plan->projects.len, sizeof(*plan->stacks));
}

static char *spell(const struct selection *selection, const struct plan *plan)
{
	AUTO_BUF text = {0};

	EACH(index, selection)
		buf_printf(&text, "%s%s:%s", text.len ? " " : "", plan->projects.items[*index].root,
			   plan->projects.items[*index].language->name);
	return xstrdup(buf_text(&text));
}

static void chooses_the_projects_that_a_change_concerns(void **state)
{
	(void)state;
	for (const struct row *row = rows; row < rows + COUNT(rows); row++) {
		AUTO_EDITS held = {0};
		AUTO_PLAN plan = {0};
		AUTO_SELECTION selection = {0};
		AUTO_STRVEC changed = {0};

		plan_of(&plan, &held, row->files);
		strvec_push_all(&changed, row->changed);
		assert_int_equal(selection_for_paths(&selection, &plan, &changed, &(struct error){0}), 0);
		AUTO_FREE char *chosen = spell(&selection, &plan);

		if (!streq(chosen, row->chosen))
			fail_msg("%s: '%s', not '%s'", row->title, chosen, row->chosen);
	}
}

static void finds_the_projects_that_a_command_enters(void **state)
{
	static const char *const commands[][2] = {
		{"grep -r x api web", ""},
		{"cd api && pytest", "api:Python"},
		{"cd api/tests; cd ../../web", "api:Python web:Node"},
		{"(cd 'api' && serve &) ; pushd \"/top/web\"", "api:Python web:Node"},
		{"cd .. && cd /tmp", ""},
	};
	AUTO_EDITS held = {0};
	AUTO_PLAN plan = {0};

	(void)state;
	plan_of(&plan, &held, STRINGS(SIDE_BY_SIDE));
	for (size_t i = 0; i < COUNT(commands); i++) {
		AUTO_SELECTION selection = {0};

		selection_for_command(&selection, &plan.projects, commands[i][0], "/top");
		AUTO_FREE char *chosen = spell(&selection, &plan);

		assert_string_equal(chosen, commands[i][1]);
	}
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(chooses_the_projects_that_a_change_concerns),
		cmocka_unit_test(finds_the_projects_that_a_command_enters),
	};

	int failed =
		repo_open(&repo, NULL, &(struct error){0}) < 0 || cmocka_run_group_tests(tests, NULL, NULL);

	repo_release(&repo);
	return failed;
}
