/* tests/unit/project/test_files_test.c: which files are tests, and which edits change tests. */
#include "tests/unit/test.h"
#include "project/file_kind.h"
#include "project/test_edits.h"

#define PRODUCT "share = 9\n"
#define RUST_TESTS(body) "#[cfg(test)]\nmod tests {\n    fn a() { let s = \"}\"; }\n    " body "\n}\n"
#define PACKAGE(main, test) "{\n  \"main\": \"" main "\",\n  \"jest\": {\n    \"bail\": " test "\n  }\n}\n"

/* A test's path with no `test_text` is a test whatever it holds. */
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
	{"app/tests.py", true},
	{"lib/ab_test.py", true, "assert share\n"},
	{"lib/test_a.py", true, "import pytest\n"},
	{"testshare.py", true, "class A(unittest.TestCase):\n"},
	{"click/testing.py", false},

	{"src/a.spec.tsx", true},
	{"vitest.config.ts", true},
	{"src/a.test.js", true, "it('adds', add)\n"},
	{"src/a_spec.ts", true, "describe('a', f)\n"},
	{"api.spec.yaml", false},

	{"a_test.go", true},
	{"src/tests.rs", true},
	{"src/test_a.c", true, "int main(void);\n"},
	{"lib/a_spec.rb", true},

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
} changes[] = {
	{"product code", "a.py", "assert a\n", "assert b\n", false},
	{"a file in a test folder", "tests/a.txt", "1\n", "2\n", true},
	{"product code named like a test", "ab_test.py", PRODUCT, "share = 8\n", false},
	{"a test's last assertion removed", "ab_test.py", "assert a\n", PRODUCT, true},
	{"a test's first assertion added", "ab_test.py", PRODUCT, "assert a\n", true},
	{"Java product code named like a test", "src/main/java/ABTest.java", "assert a;\n", "assert b;\n",
	 false},
	{"the same in a flat tree", "src/ABTest.java", "checkState(a);\n", "checkState(b);\n", false},
	{"a Java test in a flat tree", "src/FooTest.java", "@Test void a() {}\n", "\n", true},
	{"the suite's script", "ci/all.sh", "a\n", "b\n", true, "make && sh ./ci/all.sh"},
	{"another script", "ci/other.sh", "a\n", "b\n", false, "make && sh ./ci/all.sh"},
	{"Rust before its tests", "src/lib.rs", "fn a() {}\n" RUST_TESTS(""), "fn b() {}\n" RUST_TESTS(""),
	 false},
	{"Rust after its tests", "src/lib.rs", RUST_TESTS("") "fn a() {}\n", RUST_TESTS("") "fn b() {}\n",
	 false},
	{"a Rust test module", "src/lib.rs", RUST_TESTS("fn b() {}"), RUST_TESTS("fn c() {}"), true},
	{"a Makefile's test rule", "Makefile", "all:\n\ta\ncheck:\n\tb\n", "all:\n\ta\ncheck:\n\tc\n", true},
	{"a Makefile's other rule", "Makefile", "check:\n\ta\nall:\n\tb\n", "check:\n\ta\nall:\n\tc\n",
	 false},
	{"a CMake test", "lib/CMakeLists.txt", "add_test(\n  a)\n", "add_test(\n  b)\n", true},
	{"pytest's settings", "pyproject.toml", "[tool.pytest]\na = 1\n", "[tool.pytest]\na = 2\n", true},
	{"a Python dependency", "pyproject.toml", "[project]\na = 1\n", "[project]\na = 2\n", false},
	{"a Cargo test target", "Cargo.toml", "[[test]]\nname = 'a'\n", "[[test]]\nname = 'b'\n", true},
	{"Surefire's settings", "pom.xml", "<artifactId>maven-surefire-plugin</artifactId>\n<a/>\n",
	 "<artifactId>maven-surefire-plugin</artifactId>\n<b/>\n", true},
	{"jest's settings", "package.json", PACKAGE("a.js", "1"), PACKAGE("a.js", "2"), true},
	{"a package's entry point", "package.json", PACKAGE("a.js", "1"), PACKAGE("b.js", "1"), false},
};

static void is_classified(void **state)
{
	const struct file *file = *state;

	assert_int_equal(path_is_test(file->path), file->is_test);
	assert_int_equal(file_is_test(file->path, span_of(PRODUCT)), file->is_test && !file->test_text);
	assert_int_equal(file_is_test(file->path, span_of(file->test_text)), file->is_test);
}

static void is_judged(void **state)
{
	const struct change *change = *state;
	AUTO_EDITS edits = {0};
	struct edit *edit = edits_put(&edits, change->path, span_of(change->after));

	edit->before.exists = true;
	buf_puts(&edit->before.bytes, change->before);
	assert_int_equal(edit_changes_tests(edit, change->suite), change->changes_tests);
}

int main(void)
{
	struct CMUnitTest tests[COUNT(files) + COUNT(changes)], *test = tests;

	for (size_t i = 0; i < COUNT(files); i++)
		*test++ = (struct CMUnitTest){files[i].path, is_classified, .initial_state = &files[i]};
	for (size_t i = 0; i < COUNT(changes); i++)
		*test++ = (struct CMUnitTest){changes[i].title, is_judged, .initial_state = &changes[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
