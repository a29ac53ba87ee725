/* tests/unit/project/untested_test.c: when a change has gone untested, and when it only seems so. */
#include "project/language.h"
#include "project/untested.h"
#include "tests/unit/project/held_files.h"
#include "tests/unit/test.h"

#define PY_TEST "import shop\ndef test_a(): pass\n"
#define JS_TEST "test('a', f)\n"
#define PYTHON "pyproject.toml", "", "shop.py", "", "tests/test_shop.py", PY_TEST
#define JEST "{\"scripts\": {\"test\": \"jest\"}}"
#define WEB "web/package.json", JEST, "web/a.test.js", JS_TEST
#define RUBY "Gemfile", "", "spec/a_spec.rb", "RSpec.describe A do\n"
#define GO "go.mod", "", "a_test.go", "func TestA(t *T) {}\n"
#define CRATES                                                                                               \
	"Cargo.toml", "", "src/lib.rs", "#[test]\nfn a() {}\n", "b/Cargo.toml", "", "b/src/lib.rs",          \
		"#[test]\nfn b() {}\n"
#define PYTEST "pytest", "a.py"
#define PASSED(...) .passed = STRINGS(__VA_ARGS__)
#define PYTHON_PASSED PASSED("a", "tests/test_shop.py")
#define NONE_PASSED                                                                                          \
	.passed = (const char *const[])                                                                      \
	{                                                                                                    \
		NULL                                                                                         \
	}

static struct situation {
	const char *title, *untested; /* "language:root", or NULL */
	const char *changed;
	const char *const *files;
	const char *command, *stack; /* the stack's language is that of this file name */
	const char *const *passed;   /* an id, its file or "", and so on; NULL if no known runner reported */
	bool red, own;
} situations[] = {
	{"its tests passed", NULL, "shop.py", STRINGS(PYTHON), PYTEST, PYTHON_PASSED},
	{"some passed in a red suite", NULL, "shop.py", STRINGS(PYTHON), PYTEST, PYTHON_PASSED, .red = true},
	{"they passed unnamed", NULL, "shop.py", STRINGS(PYTHON), PYTEST, PASSED(TEST_UNNAMED, "")},
	{"none ran", "Python:", "shop.py", STRINGS(PYTHON), PYTEST, NONE_PASSED},
	{"none ran under the user's command", "Python:", "shop.py", STRINGS(PYTHON), "make t", NONE_PASSED,
	 .own = true},
	{"the runner died", "Python:", "shop.py", STRINGS(PYTHON), PYTEST, .red = true},
	{"an unknown runner passed", NULL, "shop.py", STRINGS(PYTHON), "./check", .own = true},
	{"no suite was found", "Python:", "shop.py", STRINGS(PYTHON)},
	{"the user wants no suite", NULL, "shop.py", STRINGS(PYTHON), .own = true},
	{"prose alone", NULL, "README.md", STRINGS(PYTHON), PYTEST, NONE_PASSED},
	{"no tests", NULL, "shop.py", STRINGS("shop.py", "", "speed_test.py", "x = 1\n"), PYTEST,
	 NONE_PASSED},
	{"a script for a test", "shell:", "a.sh", STRINGS("tests/run.sh", "[ $a = 1 ]\n")},

	{"another project's suite", "Node:web", "web/a.js", STRINGS(PYTHON, WEB), PYTEST, PYTHON_PASSED},
	{"the same under Make", "Node:web", "web/a.js", STRINGS(PYTHON, WEB), "make test", PYTHON_PASSED},
	{"both suites", NULL, "web/a.js", STRINGS(PYTHON, WEB), "make test", PASSED("a", "web/a.test.js")},
	{"a second runner that we cannot read", NULL, "a.rb", STRINGS(PYTHON, RUBY), "pytest && rspec",
	 PYTHON_PASSED, .own = true},
	{"no second runner", "Ruby:", "a.rb", STRINGS(PYTHON, RUBY), "pytest", PYTHON_PASSED, .own = true},
	{"an unknown runner in another folder", "Node:web", "web/a.js", STRINGS(WEB, "api/a.py", ""),
	 "cd api && ./check", .own = true},
	{"an unknown runner in the tests' folder", NULL, "web/a.js", STRINGS(WEB, "tests/all.sh", ""),
	 "cd tests && ./all.sh", .own = true},
	{"a target named like a runner", NULL, "lib/a.rb", STRINGS(RUBY), "make pytest", .own = true},
	{"a sibling in the same language", "Python:b", "b/x.py",
	 STRINGS(PYTHON, "b/setup.py", "", "b/test_x.py", PY_TEST), PYTEST, PYTHON_PASSED},
	{"loose files beside a manifest", "Python:", "shop.py", STRINGS(WEB, "test_shop.py", PY_TEST), "jest",
	 "a.js", PASSED("a", "web/a.test.js")},

	{"Ruby", "Ruby:", "lib/a.rb", STRINGS(RUBY)},
	{"Ruby behind package.json", "Ruby:", "lib/a.rb", STRINGS(RUBY, "package.json", ""), "node x.js",
	 "a.js"},
	{"Ruby under Make", NULL, "lib/a.rb", STRINGS(RUBY), "make test", "a.c"},
	{"PHP", "PHP:", "src/A.php",
	 STRINGS("composer.json", "", "tests/ATest.php", "public function testA()")},
	{".NET", ".NET:", "App/A.cs", STRINGS("App/App.csproj", "", "App.Tests/A.cs", "[Fact]")},
	{"Elixir", "Elixir:", "lib/a.ex", STRINGS("mix.exs", "", "test/a_test.exs", "  test \"a\" do")},
	{"Gradle", "Java:", "src/main/java/com/example/A.java",
	 STRINGS("build.gradle", "", "src/test/java/com/example/ATest.java", "@Test")},

	{"a nested module that was left out", "Go:b", "b/b.go",
	 STRINGS(GO, "b/go.mod", "", "b/b_test.go", "func TestA(t *T) {}\n"), "go test ./...", "a.go",
	 PASSED("TestA (a)", "a_test.go")},
	{"a crate of the workspace", NULL, "b/src/lib.rs", STRINGS(CRATES), "cargo test", "a.rs",
	 PASSED("tests::b", "")},
	{"a crate outside it", "Rust:b", "b/src/lib.rs", STRINGS(CRATES), "cargo test", "a.rs",
	 PASSED("tests::a", "")},
	{"a package with no tests of its own", NULL, "ui/a.js", STRINGS(WEB, "ui/package.json", ""), "jest",
	 "a.js", PASSED("a", "web/a.test.js")},
	{"the same when nothing passed", "Node:ui", "ui/a.js", STRINGS(WEB, "ui/package.json", ""), "jest",
	 "a.js", NONE_PASSED},
	{"CTest, which names no files", NULL, "lib/a.c",
	 STRINGS("CMakeLists.txt", "", "lib/CMakeLists.txt", "", "lib/a_test.cc", "TEST(a, b)"),
	 "cmake . && ctest", "a.c", PASSED("all", "")},
	{"an example", NULL, "examples/web/a.js",
	 STRINGS(PYTHON, "examples/web/package.json", JEST, "examples/web/a.test.js", JS_TEST), PYTEST,
	 PYTHON_PASSED},
	{"a fixture", NULL, "tests/go/a.go",
	 STRINGS(PYTHON, "tests/go/go.mod", "", "tests/go/a_test.go", "func TestA(t *T) {}\n"), PYTEST,
	 PYTHON_PASSED},
	{"the tests' own requirements", NULL, "tests/test_shop.py",
	 STRINGS(PYTHON, "tests/requirements.txt", ""), PYTEST, PYTHON_PASSED},
	{"a stray script", NULL, "tools/release.py", STRINGS(GO, "e2e/test_api.py", PY_TEST), "go test ./...",
	 "a.go", PASSED("TestA (a)", "a_test.go")},
	{"a helper in another language", NULL, "deploy.sh",
	 STRINGS(PYTHON, "tests/deploy.sh", "[ $a = 1 ]\n"), PYTEST, PYTHON_PASSED},
};

static void is_decided(void **state)
{
	const struct situation *row = *state;
	AUTO_EDITS tree = {0};
	AUTO_FILESET files = {0};
	AUTO_STRVEC changed = {0};
	AUTO_TEST_REPORT report = {.counted = row->passed};
	AUTO_UNTESTED untested = {0};
	struct suite_facts suite = {row->command, row->stack ? language_of(row->stack) : NULL,
				    row->command ? &report : NULL, !row->red, row->own};

	put_files(&tree, row->files);
	fileset_hold(&files, &tree);
	strvec_push(&changed, row->changed);
	for (const char *const *test = row->passed; test && *test; test += 2)
		test_report_add(&report, test[0], *test[1] ? test[1] : NULL, TEST_PASSED);
	assert_int_equal(untested_decide(&untested, &files, &changed, &suite), row->untested != NULL);
	if (!row->untested)
		return;
	AUTO_FREE char *found = xformat("%s:%s", untested.language, untested.root);

	assert_string_equal(found, row->untested);
	assert_true(fileset_has(&files, untested.test_file));
}

int main(void)
{
	struct CMUnitTest tests[COUNT(situations)];

	for (size_t i = 0; i < COUNT(situations); i++)
		tests[i] =
			(struct CMUnitTest){situations[i].title, is_decided, .initial_state = &situations[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
