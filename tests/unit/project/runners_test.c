/* tests/unit/project/runners_test.c: test reports, from each runner's own files or its way of printing. */
#include "project/runners.h"
#include "tests/unit/project/held_files.h"
#include "tests/unit/test.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a file's text may take several literals. */
#define U TEST_UNNAMED
#define PYTEST_XML REPORTS_FOLDER "/pytest.xml"
#define SUITE(cases) "<?xml version='1.0'?><testsuites><testsuite>" cases "</testsuite></testsuites>"
#define ONE_CASE SUITE("<testcase classname='t.test_a' name='test_a' file='t/test_a.py'/>")

/* Each list joins its ids with '|'. An id is followed by '@' and its file, where that is known. */
static struct sample {
	const char *name, *output, *passed, *failed, *skipped;
	const char *line; /* the decisive one; not compared if NULL */
	const char *const *tree, *const *reports;
	const char *command;
	bool red, uncounted;
} samples[] = {
	{"pytest's lines",
	 "PASSED t/test_a.py::test_b[x - y]\nPASSED t/test_a.py::C::test_a\nERROR t/test_c.py\n"
	 "FAILED t/test_a.py::test_d[a b] - assert [1] == [2]\nERROR    root:app.py:3 logged\n",
	 "t/test_a.py::C::test_a|t/test_a.py::test_b[x - y]", "t/test_a.py::test_d[a b]|t/test_c.py"},
	{"pytest's totals", "==== 2 passed, 1 skipped, 3 warnings in 0.12s ====\n", U "|" U, "", U},
	{"pytest's report",
	 "E   ModuleNotFoundError: No module named 'x'\n1 passed, 1 skipped, 1 error in 1.0s\n",
	 "t/test_a.py::C::test_a[<]@b/t/test_a.py", "t/test_b.py", "t/test_a.py::test_b@b/t/test_a.py",
	 "E   ModuleNotFoundError: No module named 'x'", STRINGS("a/t/test_a.py", "", "b/t/test_a.py", ""),
	 STRINGS(PYTEST_XML,
		 SUITE("<testcase classname='' name='t.test_b' file='t/test_b.py'><error/></testcase>"
		       "<testcase classname='t.test_a.C' name='test_a[&lt;]' file='t/test_a.py'/>"
		       "<testcase classname='t.test_a' name='test_b' file='t/test_a.py'><skipped/></testcase>")),
	 "cd b && pytest"},
	{"a report that a second run replaced",
	 "PASSED u/test_b.py::test_b\n1 passed in 0.1s\nPASSED t/test_a.py::test_a\n1 passed in 0.1s\n",
	 "t/test_a.py::test_a|u/test_b.py::test_b", .reports = STRINGS(PYTEST_XML, ONE_CASE)},
	{"a report that was cut short", "", .uncounted = true,
	 .reports = STRINGS(PYTEST_XML, "<testsuite><testcase name='a'/>")},
	{"pytest, with no tests", "\nno tests ran in 0.01s\n", .line = "no tests ran", .red = true},
	{"pytest, all skipped", "ss\n2 skipped in 0.01s\n", .skipped = U "|" U, .line = "2 skipped"},
	{"unittest",
	 "test_a (m.C.test_a) ... noise\nok\ntest_b (m.C.test_b) ... FAIL\ntest_c (m.C.test_c)\nIts title. ... ok\n"
	 "test_d (m.C.test_d) ... skipped 'no'\nFAIL: test_b (m.C.test_b) (i=1)\nFAIL: test_b (m.C.test_b) (i=2)\n"
	 "Ran 4 tests in 0.1s\n\nFAILED (failures=2, skipped=1)\n",
	 "test_a (m.C.test_a)@t/m.py|test_c (m.C.test_c)@t/m.py", "test_b (m.C.test_b)@t/m.py",
	 "test_d (m.C.test_d)@t/m.py", .tree = STRINGS("t/m.py", "")},
	{"unittest, crashing", "test_a (m.C) ... ok\ntest_b (m.C) ... ", "test_a (m.C)", "test_b (m.C)"},
	{"unittest, quiet",
	 "..Fs\nFAIL: test_b (m.C)\nRan 4 tests in 0.1s\n\nFAILED (failures=1, skipped=1)\n", U "|" U,
	 "test_b (m.C)", U},
	{"unittest, failing on import",
	 "E\nERROR: t (unittest.loader._FailedTest.t)\nImportError: Failed to import test module: t\n"
	 "ModuleNotFoundError: No module named 'x'\nRan 1 test in 0.0s\n\nFAILED (errors=1)\n",
	 .failed = "t (unittest.loader._FailedTest.t)", .line = "ModuleNotFoundError: No module named 'x'"},
	{"unittest, with no tests", "Ran 0 tests in 0.000s\n\nOK\n", .line = "Ran 0 tests"},
	{"go",
	 "--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n    --- PASS: TestB/one (0.00s)\nFAIL\n"
	 "FAIL\tx.io/a\t0.1s\n--- PASS: TestA (0.00s)\n--- SKIP: TestC (0.00s)\nPASS\nok  \tx.io/a/b\t0.1s\n"
	 "FAIL\tx.io/a/c [build failed]\n",
	 "TestA (x.io/a)|TestA (x.io/a/b)@b/b_test.go|TestB/one (x.io/a)@a_test.go",
	 "TestB (x.io/a)@a_test.go|x.io/a/c", "TestC (x.io/a/b)",
	 .tree = STRINGS("go.mod", "module x.io/a\n", "a_test.go", "func TestB(t *T) {}\n", "b/b_test.go",
			 "func TestA(t *T) {}\n")},
	{"go, as JSON",
	 "{\"Time\":\"\",\"Action\":\"output\",\"Package\":\"a\",\"Output\":\"--- PASS: TestA (0.00s)\\n\"}\n"
	 "{\"Time\":\"\",\"Action\":\"pass\",\"Package\":\"a\",\"Test\":\"TestA\"}\n{\"Time\":\"\",\"Package\":\"a\"}\n"
	 "{\"Time\":\"\",\"Action\":\"pass\",\"Package\":\"a\"}\n{\"Time\":\"\",\"Action\":\"fail\",\"Package\":\"b\"}\n",
	 "TestA (a)", "b"},
	{"go, with no tests", "?   \ta\t[no test files]\n", .line = "?    a [no test files]"},
	{"cargo",
	 "test a::b ... ok\ntest c ... FAILED\ntest d ... ignored, slow\ntest src/lib.rs - e (line 12) ... ok\n"
	 "test src/lib.rs - f (line 3) - compile fail ... ok\ntest result: ok. 3 passed; 1 failed; 1 ignored\n",
	 "a::b|src/lib.rs - e|src/lib.rs - f", "c", "d"},
	{"cargo, quiet",
	 ".FF\nfailures:\n\n---- a::b stdout ----\n    noise\n\nfailures:\n    a::b\n    src/lib.rs - e (line 2)\n\n"
	 "test result: FAILED. 1 passed; 2 failed; 0 ignored\n",
	 U, "a::b|src/lib.rs - e"},
	{"cargo, naming a failure twice",
	 "test a ... FAILED\n\nfailures:\n    a\n\ntest result: FAILED. 0 passed; 1 failed\n", .failed = "a"},
	{"make, with nothing to do", "make: 'test' is up to date.\n", .line = "make: 'test' is up to date"},
	{"make, with nothing to build",
	 "make: Nothing to be done for 'all'.\nmake[1]: Nothing to be done for 'check'.\n",
	 .uncounted = true},
	{"unittest, ended early", "..", .line = "unittest exited before it reported any result",
	 .command = "cd a && python3 -B -m unittest"},
	{"unittest, silenced", "", .command = "python3 -m unittest 2>/dev/null", .uncounted = true},
	{"cargo, not building", "error[E0425]: cannot find `x`\nerror: could not compile\n",
	 .line = "error[E0425]: cannot find `x`", .red = true, .uncounted = true},
	{"ctest, which repeats a failed program's output",
	 " 1/4 Test  #1: one ......   Passed    0.00 sec\n 2/4 Test  #2: two ......***Failed    0.00 sec\n"
	 "[       OK ] S.A (0 ms)\n 3/4 Test  #3: three ....Subprocess aborted***Exception:   0.01 sec\n"
	 " 4/4 Test  #4: four .....***Skipped   0.00 sec\n",
	 "one", "three|two", "four"},
	{"GoogleTest and cmocka",
	 "[       OK ] S.A (0 ms)\n[  FAILED  ] S.B (1 ms)\n[  FAILED  ] 1 test, listed below:\n"
	 "[  FAILED  ] S.B\n[       OK ] c\n[  FAILED  ] d\n[  SKIPPED ] S.E (0 ms)\n[  SKIPPED ] S.E\n",
	 "S.A|c", "S.B|d", "S.E"},
	{"Unity", "t.c:10:a:PASS\nt.c:20:b:FAIL: Expected 1\nt.c:30:c:IGNORE\n", "a", "b", "c"},
	{"Automake", "PASS: c.sh\nFAIL: d.sh\nSKIP: e.sh\n", "c.sh", "d.sh", "e.sh"},
	{"TAP", "ok 1 - a\n    not ok 2 - b c\nok 3 d # time=1ms\nok 4 - e # SKIP\nnot ok 5 - f # TODO\n",
	 "a|d", "b c", "e|f"},
	{"jest, in colour",
	 "FAIL a.test.js\n  \033[32m✓\033[39m adds (3 ms)\r\n  ✓ is quick\r\n  ✕ divides (12 ms)\r\n",
	 "adds|is quick", "divides"},
	{"jest, by file",
	 "PASS ./a.test.js\nFAIL b.test.js\n  ● Test suite failed to run\nTests:       1 skipped, 2 passed, 3 total\n",
	 U "|" U, "b.test.js", U},
	{"vitest, whose files are no tests",
	 " ✓ a.test.ts > s > one 1ms\n × a.test.ts > s > two 4ms\n ✓ b.test.ts (2 tests) 5ms\n"
	 " Test Files  1 failed | 9 passed (10)\n      Tests  1 failed | 3 passed (4)\n",
	 U "|" U "|a.test.ts > s > one", "a.test.ts > s > two"},
	{"jest's report", "  ✓ one\n", "a.js > s > one@a.js", "b.js", "a.js > two@a.js",
	 .tree = STRINGS("a.js", ""),
	 .reports = STRINGS(
		 REPORTS_FOLDER "/node-1.json",
		 "{\"testResults\":[{\"name\":\"/p/b.js\",\"status\":\"failed\"},{\"name\":\"/p/a.js\","
		 "\"assertionResults\":[{\"ancestorTitles\":[\"s\"],\"title\":\"one\",\"status\":\"passed\"},"
		 "{\"title\":\"two\",\"status\":\"todo\"}]}]}")},
	{"mocha's totals", "  1 passing (9ms)\n  1 pending\n  1 failing\n", U, U, U},
	{"node --test", "✔ one (0.81ms)\n✖ two (1.2ms)\nℹ pass 1\nℹ fail 1\nℹ skipped 1\n✖ failing tests:\n",
	 "one", "two", U},
	{"Surefire's lines",
	 "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in p.T\n"
	 "[INFO] p.T.a -- Time elapsed: 0.01 s\n[ERROR] p.T.b -- Time elapsed: 0 s <<< FAILURE!\n"
	 "Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.05 sec\n"
	 "c(p.U)  Time elapsed: 0.004 sec\n",
	 "c(p.U)|p.T.a", "p.T.b"},
	{"Surefire's report", "[INFO] No tests to run.\n", "p.T$In.a@m/src/test/p/T.java",
	 .tree = STRINGS("m/src/test/p/T.java", ""),
	 .reports = STRINGS("m/target/surefire-reports/TEST-p.T.xml",
			    SUITE("<testcase classname='p.T$In' name='a'><flakyFailure/></testcase>"))},
	{"bun",
	 "bun test v1.5.0 (9749a871a)\n\na.test.ts:\n(pass) g > ok [1] [0.09ms]\n(fail) g > bad [0.34ms]\n(todo) g > later\n\n"
	 "s/b.test.ts:\n\n# Unhandled error between tests\n\n1 tests failed:\n(fail) g > bad [0.34ms]\n\n"
	 " 1 pass\n 1 todo\n 2 fail\n 1 error\n",
	 "a.test.ts > g > ok [1]@a.test.ts", "a.test.ts > g > bad@a.test.ts|s/b.test.ts",
	 "a.test.ts > g > later@a.test.ts", .tree = STRINGS("a.test.ts", "")},
	{"bun, in colour",
	 "bun test v1.5.0\n\n\033[0ma.test.ts:\n\033[32m✓\033[0m a [0.06ms]\n» b\n\n 1 pass\n 1 skip\n 0 fail\n",
	 "a.test.ts > a", "", "a.test.ts > b"},
	{"RSpec",
	 ".F*\n3 examples, 1 failure, 1 pending\n\nFailed examples:\n\nrspec ./spec/a_spec.rb:1 # Shop fails\n",
	 U, "Shop fails", U},
	{"RSpec, with no tests", "No examples found.\n\n0 examples, 0 failures\n",
	 .line = "0 examples, 0 failures"},
	{"Minitest",
	 ".ESF\n\n  1) Error:\nA#test_d:\nRuntimeError: x\n\n  2) Failure:\nA#test_b [test/a_test.rb:4]:\nExpected: 1\n\n"
	 "4 runs, 2 assertions, 1 failures, 1 errors, 1 skips\n",
	 U, "A#test_b|A#test_d", U},
	{"Minitest, verbose",
	 "A#test_c = 0.00 s = S\nA#test_a = 0.00 s = .\n\n2 runs, 1 assertions, 0 failures, 0 errors, 1 skips\n",
	 "A#test_a", "", "A#test_c"},
	{"PHPUnit",
	 "PHPUnit 9.6.7\n\nThere was 1 error:\n\n1) A::testD\n\nThere was 1 failure:\n\n1) A::testB\n\n"
	 "There was 1 risky test:\n\n1) A::testE\n\nERRORS!\nTests: 5, Assertions: 2, Errors: 1, Failures: 1, Skipped: 1, Risky: 1.\n",
	 U "|" U, "A::testB|A::testD", U},
	{"PHPUnit, passing", "PHPUnit 9.6.7\n\nOK (1 test, 3 assertions)\n", U},
	{"dotnet test, on two assemblies",
	 "  Failed A.Adds(n: 1) [< 1 ms]\nFailed!  - Failed:     1, Passed:     1, Skipped:     1, Total:     3, Duration: 5 ms\n"
	 "Passed!  - Failed:     0, Passed:     1, Skipped:     0, Total:     1, Duration: 5 ms\n",
	 U "|" U, "A.Adds(n: 1)", U},
	{"dotnet test, on the testing platform",
	 "Test run summary: Passed!\n  total: 2\n  failed: 0\n  succeeded: 1\n  skipped: 1\n  duration: 90ms\n",
	 U, "", U},
	{"ExUnit",
	 "  1) test bad one (BTest)\n     test/b_test.exs:3\n1 doctest, 3 tests, 1 failure, 1 skipped (1 excluded)\n",
	 U "|" U, "test bad one (BTest)", U},
	{"ExUnit, with every test excluded", "2 tests, 0 failures, 2 excluded\n", .skipped = U "|" U},
	{"another runner's JUnit XML", "", "t.test_a.test_a", .reports = STRINGS("out/junit.xml", ONE_CASE)},
	{"the same beside a runner that we know", "ok 1 - a\n", "a",
	 .reports = STRINGS("junit.xml", ONE_CASE)},
	{"no runner", "✓ built in 1s\nall good\nmake: *** [Makefile:2: test] Error 1\n",
	 .line = "make: *** [Makefile:2: test] Error 1", .red = true, .uncounted = true},
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static void assert_tests(const struct test_report *report, enum test_outcome outcome, const char *expected)
{
	AUTO_BUF joined = {0};

	EACH(test, &report->tests)
		if (test->outcome == outcome)
			buf_printf(&joined, "%s%s%s%s", joined.len ? "|" : "", test->id,
				   test->file ? "@" : "", test->file ? test->file : "");
	assert_string_equal(buf_text(&joined), expected ? expected : "");
}

static void is_read(void **state)
{
	const struct sample *sample = *state;
	AUTO_EDITS tree = {0};
	AUTO_EDITS reports = {0};
	AUTO_FILESET files = {0};
	AUTO_TEST_REPORT report = {0};

	put_files(&tree, sample->tree);
	put_files(&reports, sample->reports);
	fileset_hold(&files, &tree);
	runners_read(&report,
		     &(struct runner_traces){sample->command, "/p", span_of(sample->output), &reports,
					     !sample->red},
		     &files);
	assert_tests(&report, TEST_PASSED, sample->passed);
	assert_tests(&report, TEST_FAILED, sample->failed);
	assert_tests(&report, TEST_SKIPPED, sample->skipped);
	assert_int_equal(report.counted, !sample->uncounted);
	if (sample->line)
		assert_string_equal(report.decisive_line ? report.decisive_line : "", sample->line);
}

static void an_absurd_total_is_capped(void **state)
{
	AUTO_FILESET files = {0};
	AUTO_TEST_REPORT report = {0};

	(void)state;
	runners_read(&report,
		     &(struct runner_traces){"", "/p", span_of("99999999999999999999999 passed in 1s\n")},
		     &files);
	assert_int_equal(report.tests.len, TEST_COUNT_LIMIT);
}

int main(void)
{
	struct CMUnitTest tests[COUNT(samples) + 1] = {cmocka_unit_test(an_absurd_total_is_capped)};

	for (size_t i = 0; i < COUNT(samples); i++)
		tests[i + 1] = (struct CMUnitTest){samples[i].name, is_read, .initial_state = &samples[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
