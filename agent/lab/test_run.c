#include "agent/lab/test_run.h"

#include "agent/lab/meter.h"
#include "project/runners.h"
#include "util/redact.h"

/* The output is redacted already, but report files are not. */
static void redact_report(struct test_report *report)
{
	EACH(test, &report->tests)
		replace(&test->id, redact_dup(test->id));
	replace(&report->decisive_line, redact_dup(report->decisive_line));
	test_report_sort(report);
}

int lab_run_tests(struct lab *lab, const struct trial *trial, struct sandbox_result *out,
		  struct test_report *report, struct error *err)
{
	struct trial asking = *trial;
	AUTO_FILESET files = {0};
	AUTO_STRVEC env = {0};
	AUTO_STRVEC globs = {0};

	if (lab_files(lab, trial->side, &files, err) < 0)
		return -1;
	strvec_push_all(&env, trial->env);
	strvec_push_all(&globs, trial->collect);
	runners_ask(&env, &globs, &files, trial->command);
	asking.env = strvec_strings(&env);
	asking.collect = strvec_strings(&globs);
	if (meter_run(lab, &asking, out, err) < 0)
		return -1;
	struct runner_traces traces = {trial->command, SANDBOX_REPO, buf_span(&out->output), &out->files,
				       .green = out->status == 0 && !out->timed_out};

	runners_read(report, &traces, &files);
	redact_report(report);
	if (!out->status && test_report_has_failure(report))
		out->status = EXIT_FAILURE;
	return fileset_check(&files, err);
}
