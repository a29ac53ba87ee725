#include "agent/lab/test_run.h"

#include "util/regex.h"

int lab_run_tests(struct lab *lab, const struct trial *trial, struct sandbox_result *out,
		  struct test_report *report, struct error *err)
{
	AUTO_STRVEC passed = {0};
	AUTO_STRVEC failed = {0};

	if (lab_run(lab, trial, out, err) < 0)
		return -1;
	stack_test_results(&passed, &failed, buf_span(&out->output));
	EACH(id, &passed)
		test_report_add(report, *id, NULL, TEST_PASSED);
	EACH(id, &failed)
		test_report_add(report, *id, NULL, TEST_FAILED);
	test_report_sort(report);
	report->decisive_line = regex_first(buf_span(&out->output), "^(?:Ran 0 tests|no tests ran).*");
	report->counted |= report->decisive_line != NULL;
	return 0;
}
