/* tests/unit/stack_results_test.c: the names of tests, in each runner's own way of printing them. */
#include "project/stack.h"
#include "tests/unit/test.h"

static struct sample {
	const char *name, *output, *passed, *failed;
} samples[] = {
	{"pytest",
	 "PASSED t/test_a.py::test_b[x - y]\nPASSED t/test_a.py::C::test_a\nERROR t/test_c.py\n"
	 "FAILED t/test_a.py::test_d[a b] - assert [1] == [2]\nERROR    root:app.py:3 logged\n",
	 "t/test_a.py::C::test_a|t/test_a.py::test_b[x - y]", "t/test_a.py::test_d[a b]|t/test_c.py"},
	{"unittest",
	 "test_a (m.C.test_a) ... ok\ntest_b (m.C.test_b) ... FAIL\ntest_c (m.C.test_c)\nIts title. ... ok\n"
	 "test_d (m.C.test_d) ... skipped 'no'\nFAIL: test_b (m.C.test_b)\nFAILED (failures=1)\n",
	 "test_a (m.C.test_a)|test_c (m.C.test_c)", "test_b (m.C.test_b)"},
	{"go, with repeats",
	 "--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n    --- PASS: TestB/one (0.00s)\nFAIL\n"
	 "FAIL\texample.com/a\t0.1s\n--- PASS: TestA (0.00s)\nPASS\nok  \texample.com/b\t0.1s\n",
	 "TestA|TestA|TestB/one", "TestB"},
	{"cargo",
	 "test a::b ... ok\ntest c ... FAILED\ntest d ... ignored\ntest src/lib.rs - e (line 12) ... ok\n"
	 "test src/lib.rs - f (line 3) - compile fail ... ok\ntest result: ok. 3 passed\n",
	 "a::b|src/lib.rs - e|src/lib.rs - f", "c"},
	{"ctest",
	 " 1/4 Test  #1: one ......   Passed    0.00 sec\n 2/4 Test  #2: two ......***Failed    0.00 sec\n"
	 " 3/4 Test  #3: three ....Subprocess aborted***Exception:   0.01 sec\n"
	 " 4/4 Test  #4: four .....***Skipped   0.00 sec\n",
	 "one", "three|two"},
	{"GoogleTest and cmocka",
	 "[       OK ] S.A (0 ms)\n[  FAILED  ] S.B (1 ms)\n[  FAILED  ] 1 test, listed below:\n"
	 "[  FAILED  ] S.B\n[       OK ] c\n[  FAILED  ] d\n",
	 "S.A|c", "S.B|d"},
	{"Unity and Automake", "t.c:10:a:PASS\nt.c:20:b:FAIL: Expected 1\nPASS: c.sh\nFAIL: d.sh\n", "a|c.sh",
	 "b|d.sh"},
	{"TAP", "ok 1 - a\n    not ok 2 - b c\nok 3 d # time=1ms\nok 4 - e # SKIP\nnot ok 5 - f # TODO\n",
	 "a|d", "b c"},
	{"jest, in colour",
	 "FAIL a.test.js\n  \033[32m✓\033[39m adds (3 ms)\r\n  ✓ is quick\r\n  ✕ divides (12 ms)\r\n",
	 "adds|is quick", "divides"},
	{"jest, by file", "PASS ./a.test.js\nFAIL b.test.js (5.1 s)\n", "./a.test.js", "b.test.js"},
	{"vitest", " ✓ a.test.ts > s > one 1ms\n × a.test.ts > s > two 4ms\n ✓ b.test.ts (12 tests) 5ms\n",
	 "a.test.ts > s > one|b.test.ts", "a.test.ts > s > two"},
	{"node --test", "✔ one (0.81ms)\n✖ two (1.2ms)\n✖ failing tests:\n", "one", "two"},
	{"surefire",
	 "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in p.T\n"
	 "[INFO] p.T.a -- Time elapsed: 0.01 s\n[ERROR] p.T.b -- Time elapsed: 0 s <<< FAILURE!\n"
	 "Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.05 sec\n"
	 "c(p.U)  Time elapsed: 0.004 sec\n",
	 "c(p.U)|p.T.a", "p.T.b"},
	{"no runner", "cc -o t t.c\nall good\nmake: *** [Makefile:2: test] Error 1\n", "", ""},
};

static void assert_names(const struct strvec *names, const char *expected)
{
	AUTO_BUF joined = {0};

	strvec_join(&joined, names, "|");
	assert_string_equal(buf_text(&joined), expected);
}

static void is_read(void **state)
{
	const struct sample *sample = *state;
	AUTO_STRVEC passed = {0};
	AUTO_STRVEC failed = {0};

	stack_test_results(&passed, &failed, span_of(sample->output));
	assert_names(&passed, sample->passed);
	assert_names(&failed, sample->failed);
}

int main(void)
{
	struct CMUnitTest tests[COUNT(samples)];

	for (size_t i = 0; i < COUNT(samples); i++)
		tests[i] = (struct CMUnitTest){samples[i].name, is_read, .initial_state = &samples[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
