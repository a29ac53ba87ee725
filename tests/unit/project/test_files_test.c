/* tests/unit/project/test_files_test.c: which files are tests, and which edits change tests. */
#include "tests/unit/test.h"
#include "project/file_kind.h"
#include "project/file_use.h"
#include "project/test_edits.h"
#include "tests/unit/project/held_files.h"

#define PRODUCT "share = 9\n"
#define RUST_TESTS(body) "#[cfg(test)]\nmod tests {\n    fn a() { let s = \"}\"; }\n    " body "\n}\n"
#define PACKAGE(main, test) "{\n  \"main\": \"" main "\",\n  \"jest\": {\n    \"bail\": " test "\n  }\n}\n"

#define PY_TEST "def test_a(): pass\n"
#define DOCTEST(code, want)                                                                                  \
	"def f():\n    \"\"\"\n    >>> f()\n    " want "\n    \"\"\"\n    return " code "\n"
#define TEST_CASE(want) "class A(TestCase):\n    def test_a(self):\n\n        self.assertEqual(a, " want ")\n"
#define SCRIPTS(build, unit)                                                                                 \
	"{\"scripts\": {\n\"build\": \"" build "\",\n\"unit\": \"" unit                                      \
	"\",\n\"test\": \"npm run build && npm run unit\"}}"
#define MANAGE(code, suite) "def f():\n    return " code "\nif argv[1] == 'test':\n    run(" suite ")\n"
#define PROBE(code) "def test_link(host):\n    return " code "\n"
#define RUST_EXAMPLE(kind, code) "/// ```" kind "\n/// " code "\n/// ```\nfn a() {}\n"
#define EDIT PRODUCT, "share = 8\n"

/* `test_text`, where given, makes the file a test even if nothing refers to it. */
static struct file {
	const char *path;
	bool is_test;
	const char *test_text;
} files[] = {
	{"tests/data/a.json", true},
	{"lib/test/helper.rb", true},
	{"tests/ab_test.py", true},
	{"tests/a\nb.py", true},
	{"src/__snapshots__/a.snap", true},
	{"pkg/testdata/a.txt", true},
	{"spec/a.rb", true},
	{"t/basic.t", true},
	{"run-tests.sh", true},
	{".assay", true},
	{"lib/spec/parser.rb", false},
	{"latest/contest.py", false},
	{"tests.d/a.c", false},

	{"conftest.py", true},
	{"app/tests.py", true, PY_TEST},
	{"lib/ab_test.py", true, "assert share\n"},
	{"lib/test_a.py", true, "import pytest\n"},
	{"testshare.py", true, "class A(unittest.TestCase):\n"},
	{"click/testing.py", false},

	{"src/a.spec.tsx", true, "test('a', f)\n"},
	{"vitest.config.ts", true},
	{"src/a.test.js", true, "it('adds', add)\n"},
	{"src/a_spec.ts", true, "describe('a', f)\n"},
	{"api.spec.yaml", false},

	{"a_test.go", true},
	{"src/tests.rs", true, "#[test]\nfn a() {}\n"},
	{"src/test_a.c", true, "int main(void) { assert(a); }\n"},
	{"lib/a_spec.rb", true, "describe A do\n"},

	{"src/test/java/FooTest.java", true},
	{"app/src/androidTest/FooTest.kt", true, "@Test fun a() {}\n"},
	{"FooTest.java", true, "import org.junit.Test;\n"},
	{"src/main/java/ABTest.java", false},
	{"core/src/main/java/ABTest.java", false},
	{"Contest.java", false},
};

static struct change {
	const char *title, *path, *before, *after;
	bool changes_tests;
	const char *suite;
	const char *const *others; /* the rest of the tree */
} changes[] = {
	{"product code", "a.py", "assert a\n", "assert b\n", false},
	{"a file among tests", "tests/a.txt", "1\n", "2\n", true,
	 .others = STRINGS("tests/u/test_a.py", PY_TEST)},
	{"a helper among tests", "app/tests/util.py", EDIT, true,
	 .others = STRINGS("app/tests/test_a.py", PY_TEST)},
	{"product code among tests", "app/tests/marks.py", EDIT, false,
	 .others = STRINGS("app/tests/test_a.py", PY_TEST, "app/main.py", "from .tests import marks\n")},
	{"a helper that only a comment names", "app/tests/util.py", EDIT, true,
	 .others = STRINGS("app/tests/test_a.py", PY_TEST, "app/main.py", "# see tests/util.py\n")},
	{"a test that the product imports", "app/tests/test_a.py", PY_TEST, "\n", true,
	 .others = STRINGS("app/main.py", "import app.tests.test_a\n")},
	{"a folder with no tests", "exams/test/marks.py", EDIT, false},
	{"the same, tested from elsewhere", "lib/test/client.py", EDIT, false,
	 .others = STRINGS("tests/test_a.py", "import lib.test.client\n" PY_TEST)},
	{"a helper of tests that lie elsewhere", "test/util.js", EDIT, true,
	 .others = STRINGS("src/a.test.js", "require('../test/util')\n")},
	{"a file that the runner's settings name", "src/test/setup.ts", EDIT, true,
	 .others = STRINGS("vite.config.ts", "setupFiles: './src/test/setup.ts'\n")},
	{"the data of tests that lie elsewhere", "lib/test/want.json", EDIT, true,
	 .others = STRINGS("lib/a_test.py", "open('test/want.json')\n")},
	{"a runner's own file", "app/conftest.py", EDIT, true},
	{"a snapshot", "src/__snapshots__/a.snap", EDIT, true},
	{"a command named test", "cli/test.py", "def main(): check()\n", "def main(): pass\n", false},
	{"a script that the test rule runs", "run-tests.sh", EDIT, true, "make test",
	 STRINGS("Makefile", "test:\n\t./run-tests.sh\n")},
	{"a program that CTest runs", "src/test_a.c", EDIT, true, "ctest",
	 STRINGS("CMakeLists.txt", "add_test(NAME a COMMAND test_a)\n")},
	{"a helper of Rust's tests", "src/test_util.rs", "assert!(a);\n", "\n", true,
	 .others = STRINGS("src/lib.rs", RUST_TESTS("use crate::test_util;"))},
	{"product code named like a test", "ab_test.py", PRODUCT, "share = 8\n", false},
	{"a test's last assertion removed", "ab_test.py", "assert a\n", PRODUCT, true},
	{"a test added", "ab_test.py", PRODUCT, PY_TEST, true},
	{"an assertion added to product code", "ab_test.py", PRODUCT, "assert a\n", false},
	{"Java product code named like a test", "src/main/java/ABTest.java", "assert a;\n", "assert b;\n",
	 false},
	{"the same in a flat tree", "src/ABTest.java", "checkState(a);\n", "checkState(b);\n", false},
	{"a Java test in a flat tree", "src/FooTest.java", "@Test void a() {}\n", "\n", true},
	{"the suite's script", "ci/all.sh", "a\n", "b\n", true, "make && sh ./ci/all.sh"},
	{"the suite's script, after a flag", "all.py", EDIT, true, "/usr/bin/python3 -B all.py && echo fine"},
	{"the suite's script, in a folder", "a/all.sh", EDIT, true, "cd a && ./all.sh"},
	{"the first of the suite's scripts", "one.sh", "[ $a = 1 ]\n", "\n", true, "sh one.sh && sh two.sh"},
	{"the suite's build step", "gen.py", EDIT, false, "python3 gen.py && pytest"},
	{"the program whose output is compared", "cli.py", EDIT, false, "python3 cli.py | diff - want"},
	{"a script that Make runs", "bin/verify.py", "exit(a != 1)\n", "\n", true, "make test",
	 STRINGS("Makefile", "PY ?= python3\ntest: all\n\t@$(PY) bin/verify.py\n")},
	{"a script of a prerequisite", "verify.py", "assert a\n", "\n", true, "make -j2 check",
	 STRINGS("Makefile", "check: unit lint\nunit:\n\tpython3 verify.py\nlint:\n\truff\n")},
	{"a generator that Make runs", "gen.py", EDIT, false, "make test",
	 STRINGS("Makefile", "test: all\n\t./t\nall:\n\tpython3 gen.py\n")},
	{"a program that Make only tries out", "app.py", EDIT, false, "make test",
	 STRINGS("Makefile", "test:\n\tpython3 app.py\n")},
	{"a program that Make gives input", "cli.py", EDIT, false, "make test",
	 STRINGS("Makefile", "test:\n\tpython3 cli.py add 1\n")},
	{"a rule that the test rule needs", "Makefile", "test: unit\nunit:\n\t./t\n",
	 "test: unit\nunit:\n\t-./t\n", true, "make test"},
	{"a rule that calls itself", "a.py", EDIT, false, "make test", STRINGS("Makefile", "test: test\n")},
	{"a script that npm test calls", "package.json", SCRIPTS("a", "b"), SCRIPTS("a", "b || true"), true,
	 "npm test"},
	{"a build that npm test calls", "package.json", SCRIPTS("a", "b"), SCRIPTS("c", "b"), false,
	 "npm test"},
	{"a script of a script", "ci/one.sh", "[ $a = 1 ]\n", "\n", true, "sh ci/all.sh",
	 STRINGS("ci/all.sh", "sh \"$(dirname \"$0\")/one.sh\"\nsh two.sh\n")},
	{"a script of a loop", "checks/one.sh", "[ $a = 1 ]\n", "\n", true, "sh all.sh",
	 STRINGS("all.sh", "for t in checks/*.sh; do sh $t; done\n")},
	{"a program whose output a script checks", "cli.py", "assert a\n", "\n", false, "sh all.sh",
	 STRINGS("all.sh", "[ \"$(python3 cli.py)\" = 1 ]\n")},
	{"a library that a script checks", "lib.sh", "f() { [ $1 = a ]; }\n", "\n", false, "sh all.sh",
	 STRINGS("all.sh", ". ./lib.sh\n[ \"$(f)\" = 1 ]\n")},
	{"a program that tests itself", "manage.py", MANAGE("1", "a"), MANAGE("2", "a"), false,
	 "python3 manage.py test"},
	{"its tests", "manage.py", MANAGE("1", "a"), MANAGE("1", "b"), true, "python3 manage.py test"},
	{"a doctest", "a.py", DOCTEST("1", "1"), DOCTEST("1", "2"), true, "python3 -m doctest a.py"},
	{"code beside a doctest", "a.py", DOCTEST("1", "1"), DOCTEST("2", "1"), false,
	 "python3 -m doctest a.py"},
	{"an example that nothing runs", "a.py", DOCTEST("1", "1"), DOCTEST("1", "2"), false, "pytest"},
	{"a doctest in a document", "use.rst", ">>> f()\n1\n", ">>> f()\n2\n", true, "pytest",
	 STRINGS("pytest.ini", "addopts = --doctest-glob=*.rst\n")},
	{"a test class in product code", "a.py", TEST_CASE("1"), TEST_CASE("2"), true},
	{"code after a test class", "a.py", TEST_CASE("1") "a = 1\n", TEST_CASE("1") "a = 2\n", false},
	{"a product function named like a test", "app/test_link.py", PROBE("1"), PROBE("2"), false,
	 .others = STRINGS("app/cli.py", "from app.test_link import test_link\n")},
	{"a test that a runner of the project's imports", "test_a.py", "A = 1\n" TEST_CASE("A"),
	 "A = 2\n" TEST_CASE("A"), true, .others = STRINGS("all.py", "import test_a\n")},
	{"values that only tests read", "golden/a.out", EDIT, true,
	 .others = STRINGS("test_a.py", "open('golden/a.out')\n")},
	{"cases that the suite's script reads", "cases.yml", EDIT, true, "python3 all.py",
	 STRINGS("all.py", "open('cases.yml')\n")},
	{"values that the suite compares with", "want", EDIT, true, "python3 cli.py | diff - want"},
	{"data that the product reads too", "rates.json", EDIT, false,
	 .others = STRINGS("test_a.py", "open('rates.json')\n", "a.py", "open('rates.json')\n")},
	{"data that a shell script reads too", "rates.csv", EDIT, false,
	 .others = STRINGS("test_a.py", "open('rates.csv')\n", "a.sh", "cat 'rates.csv'\n")},
	{"a manifest that a test reads", "package.json", PACKAGE("a.js", "1"), PACKAGE("b.js", "1"), false,
	 .others = STRINGS("a.test.js", "require('./package.json')\n")},
	{"settings that a test reads", "config.json", EDIT, false,
	 .others = STRINGS("test_a.py", "load('config.json')\n")},
	{"a Rust example", "src/lib.rs", RUST_EXAMPLE("", "a()"), RUST_EXAMPLE("", "b()"), true},
	{"text in a Rust comment", "src/lib.rs", RUST_EXAMPLE("text", "a"), RUST_EXAMPLE("text", "b"), false},
	{"another script", "ci/other.sh", "a\n", "b\n", false, "make && sh ./ci/all.sh"},
	{"Rust before its tests", "src/lib.rs", "fn a() {}\n" RUST_TESTS(""), "fn b() {}\n" RUST_TESTS(""),
	 false},
	{"Rust after its tests", "src/lib.rs", RUST_TESTS("") "fn a() {}\n", RUST_TESTS("") "fn b() {}\n",
	 false},
	{"a Rust test module", "src/lib.rs", RUST_TESTS("fn b() {}"), RUST_TESTS("fn c() {}"), true},
	{"a Makefile's test rule", "Makefile", "all:\n\ta\ncheck:\n\tb\n", "all:\n\ta\ncheck:\n\tc\n", true},
	{"a Makefile's other rule", "Makefile", "check:\n\ta\nall:\n\tb\n", "check:\n\ta\nall:\n\tc\n",
	 false},
	{"the shell's test in a Makefile", "Makefile", "in: test\n\ttest -d a && b\n",
	 "in: test\n\ttest -d a || b\n", false},
	{"a runner in another rule", "Makefile", "ci:\n\tpytest\n", "ci:\n\ttrue\n", true},
	{"a CMake test", "lib/CMakeLists.txt", "add_test(\n  a)\n", "add_test(\n  b)\n", true},
	{"pytest's settings", "pyproject.toml", "[tool.pytest]\na = 1\n", "[tool.pytest]\na = 2\n", true},
	{"a Python dependency", "pyproject.toml", "[project]\na = 1\n", "[project]\na = 2\n", false},
	{"a Cargo test target", "Cargo.toml", "[[test]]\nname = 'a'\n", "[[test]]\nname = 'b'\n", true},
	{"Surefire's settings", "pom.xml", "<artifactId>maven-surefire-plugin</artifactId>\n<a/>\n",
	 "<artifactId>maven-surefire-plugin</artifactId>\n<b/>\n", true},
	{"jest's settings", "package.json", PACKAGE("a.js", "1"), PACKAGE("a.js", "2"), true},
	{"a package's entry point", "package.json", PACKAGE("a.js", "1"), PACKAGE("b.js", "1"), false},
};

static struct document {
	const char *path;
	bool is_prose;
	const char *user, *line;
} documents[] = {
	{"notes/plan.md", true, "a.py", "# see 'notes/plan.md'"},
	{"README.md", true, "a.py", "open('README.md')"},
	{"docs/use.md", true, "tests/test_docs.py", "open('docs/use.md')"},
	{"docs/api.md", true, "a.py", "url = site + '/docs/' + page"},
	{"mail/hello.md", false, "a.py", "open('mail/hello.md')"},
	{"mail/bye.md", false, "a.py", "open(f'mail/{name}.md')"},
	{"app/prompts/ask.md", false, "app/a.py", "(HERE / 'prompts' / name).read_text()"},
	{"help.md", false, "a.go", "//go:embed help.md"},
};

static bool changes_tests(const struct change *change)
{
	AUTO_EDITS tree = {0};
	AUTO_EDITS edits = {0};
	AUTO_FILESET head = {0};
	struct edit *edit = edits_put(&edits, change->path, span_of(change->after));

	edit->before = content_copy(&edits_put(&tree, change->path, span_of(change->before))->after);
	put_files(&tree, change->others);
	fileset_hold(&head, &tree);
	return edit_changes_tests(edit, &head, change->suite);
}

static void is_classified(void **state)
{
	const struct file *file = *state;

	assert_int_equal(path_is_test(file->path), file->is_test);
	if (file->test_text || !file->is_test)
		assert_false(changes_tests(&(struct change){"", file->path, EDIT}));
	if (file->test_text)
		assert_true(changes_tests(&(struct change){"", file->path, file->test_text, ""}));
}

static void is_judged(void **state)
{
	const struct change *change = *state;

	assert_int_equal(changes_tests(change), change->changes_tests);
}

static void is_told_from_a_template(void **state)
{
	const struct document *document = *state;
	AUTO_EDITS tree = {0};
	AUTO_FILESET head = {0};

	put_files(&tree, STRINGS(document->path, "", document->user, document->line));
	fileset_hold(&head, &tree);
	assert_int_equal(file_is_prose(&head, document->path), document->is_prose);
}

int main(void)
{
	struct CMUnitTest tests[COUNT(files) + COUNT(changes) + COUNT(documents)], *test = tests;

	for (size_t i = 0; i < COUNT(files); i++)
		*test++ = (struct CMUnitTest){files[i].path, is_classified, .initial_state = &files[i]};
	for (size_t i = 0; i < COUNT(changes); i++)
		*test++ = (struct CMUnitTest){changes[i].title, is_judged, .initial_state = &changes[i]};
	for (size_t i = 0; i < COUNT(documents); i++)
		*test++ = (struct CMUnitTest){documents[i].path, is_told_from_a_template,
					      .initial_state = &documents[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
