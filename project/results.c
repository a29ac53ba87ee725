/* project/results.c: the names of the tests in a suite's output. */
#include "project/runners.h"
#include "project/stack.h"

void stack_test_results(struct strvec *passed, struct strvec *failed, struct span output)
{
	AUTO_TEST_REPORT report = {0};
	AUTO_FILESET files = {0};

	runners_read(&report, &(struct runner_traces){"", "", output}, &files);
	EACH(test, &report.tests)
		if (test->outcome != TEST_SKIPPED)
			strvec_push(test->outcome == TEST_PASSED ? passed : failed, test->id);
}
