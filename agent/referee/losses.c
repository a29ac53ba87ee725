#include "agent/referee/losses.h"

void suite_ruling_release(struct suite_ruling *ruling)
{
	replace(&ruling->broken, NULL);
}

/*
 * Appends the tests that pass `before` and not `after`, leaving out any that `except` reports. Some suites
 * name tests at random, so tests that are merely missing count only if fewer new ones pass in their place.
 */
static void add_losses(struct strvec *out, const struct suite_result *before,
		       const struct suite_result *after, const struct suite_result *except,
		       bool count_missing)
{
	AUTO_STRVEC missing = {0};
	const char *previous = NULL;
	size_t appeared = 0;

	EACH(test, &before->report.tests) {
		if (test->outcome != TEST_PASSED || (except && suite_has(except, test->id)))
			continue;
		if (!suite_has(after, test->id))
			strvec_push(&missing, test->id);
		else if (!streq(test->id, previous) &&
			 suite_had(after, test->id, TEST_PASSED) < suite_had(before, test->id, TEST_PASSED))
			strvec_push(out, test->id);
		previous = test->id;
	}
	EACH(test, &after->report.tests)
		appeared += test->outcome == TEST_PASSED && !suite_has(before, test->id) &&
			    !(except && suite_has(except, test->id));
	if (count_missing && missing.len > appeared)
		strvec_push_all(out, strvec_strings(&missing));
}

static bool has_passes(const struct suite_result *result)
{
	return test_report_count(&result->report, TEST_PASSED) > 0;
}

/* A fix may not bring tests, so the lines that it adds can pull coverage under a threshold. */
static bool lacks_only_coverage(const struct suite_result *head, const struct suite_result *fixed)
{
	AUTO_STRVEC lost = {0};

	add_losses(&lost, head, fixed, NULL, true);
	return fixed->short_of_coverage && !fixed->timed_out && has_passes(head) && !lost.len &&
	       !test_report_count(&fixed->report, TEST_FAILED);
}

/* NULL if nothing broke. `base` is NULL when head is green, since only a red head needs it. */
static char *what_broke(const struct suite_result *base, const struct suite_result *head,
			const struct suite_result *fixed)
{
	AUTO_STRVEC lost = {0};
	AUTO_BUF names = {0};

	if (base) {
		add_losses(&lost, head, fixed, NULL, true);
		/* A crash on head hides the later tests, so base speaks for those, unless the change removed
		 * them. */
		add_losses(&lost, base, fixed, head, suite_is_green(base) && !suite_is_green(fixed));
	} else if (suite_is_green(fixed) || lacks_only_coverage(head, fixed)) {
		return NULL;
	} else {
		EACH(test, &fixed->report.tests)
			if (test->outcome == TEST_FAILED)
				strvec_push(&lost, test->id);
	}
	suite_list_tests(&names, &lost);
	if (names.len)
		return xformat("the fix breaks %s", buf_text(&names));
	return base ? NULL : xstrdup("the suite passes on head, and fails with the fix");
}

/* `*stays_broken` says that it is green on base, and red both on head and with the fix. */
static int judge_by(struct suite *suite, const struct edits *fix, struct suite_ruling *out,
		    bool *stays_broken, struct evidence *runs, struct error *err)
{
	const struct suite_result *head, *base = NULL;
	AUTO_SUITE_RESULT fixed = {0};

	if (suite_on(suite, SIDE_HEAD, &head, err) < 0 ||
	    (!suite_is_green(head) && suite_on(suite, SIDE_BASE, &base, err) < 0))
		return -1;
	for (int attempt = 0; attempt < 2 && (!attempt || out->broken); attempt++) {
		if (suite_run(suite, SIDE_HEAD, fix, &fixed, err) < 0)
			return -1;
		replace(&out->broken, what_broke(base, head, &fixed));
	}
	out->mended |= base && suite_is_green(&fixed);
	out->checked |= !base || suite_is_green(&fixed) || has_passes(head) || has_passes(base);
	*stays_broken |= base && suite_is_green(base) && !suite_is_green(&fixed);
	suite_add_run(runs, "suite", "head+fix", &fixed);
	return 0;
}

int suites_judge_fix(struct suites *suites, const struct edits *fix, struct suite_ruling *out,
		     struct evidence *runs, struct error *err)
{
	AUTO_SUITE_LIST concerned = {0};
	bool stays_broken = false;

	if (suites_for_edits(&concerned, suites, fix, err) < 0)
		return -1;
	EACH(suite, &concerned) {
		/* A project that cannot be set up has nothing to lose, and must not cost the others their
		 * findings. */
		if (lab_project_ready(suites->options.lab, (*suite)->project, SIDE_HEAD, err) < 0 &&
		    err->kind != ERROR_HALTED)
			continue;
		if (!out->broken && judge_by(*suite, fix, out, &stays_broken, runs, err) < 0)
			return -1;
	}
	out->mended &= !stays_broken;
	return 0;
}
