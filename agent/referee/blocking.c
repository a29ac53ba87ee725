#include "agent/referee/blocking.h"

/* Running out of time is the change's doing only if base needed less than this share of it. */
#define QUICK_SHARE 0.25

static bool always_fails(const struct experiment *experiment, const struct test_case *test)
{
	for (size_t i = 0; i < COUNT(experiment->head); i++)
		if (experiment->head[i] && !suite_had(experiment->head[i], test->id, TEST_FAILED))
			return false;
	return test->outcome == TEST_FAILED;
}

void blame_list_failures(struct strvec *out, const struct experiment *experiment)
{
	EACH(test, &experiment->head[0]->report.tests)
		if (always_fails(experiment, test) && !suite_had(experiment->base, test->id, TEST_FAILED) &&
		    !(out->len && streq(out->items[out->len - 1], test->id)))
			strvec_push(out, test->id);
}

/* Every run is red and, if they all name the tests that failed, some test failed in all. */
static bool head_is_steady(const struct experiment *experiment)
{
	bool all_name_failures = true, shared = false;

	for (size_t i = 0; i < COUNT(experiment->head) && experiment->head[i]; i++) {
		if (suite_is_green(experiment->head[i]))
			return false;
		all_name_failures &= test_report_count(&experiment->head[i]->report, TEST_FAILED) > 0;
	}
	EACH(test, &experiment->head[0]->report.tests)
		shared |= always_fails(experiment, test);
	return shared || !all_name_failures;
}

/* A quiet runner names only the tests that fail. If it ran as many as on head, it has passed the others. */
static bool passes_unnamed(const struct suite_result *head, const struct suite_result *other, const char *id)
{
	return !suite_has(other, id) && other->report.tests.len == head->report.tests.len &&
	       suite_had(other, TEST_UNNAMED, TEST_PASSED) &&
	       test_report_count(&other->report, TEST_SKIPPED) <=
		       test_report_count(&head->report, TEST_SKIPPED);
}

bool blame_is_cleared_by(const struct experiment *experiment, const struct suite_result *other)
{
	AUTO_STRVEC failures = {0};
	bool skips_them = false, runs_more = false;

	/* A runner that is silent unless something fails leaves only its status to go by. */
	if (!other->report.counted)
		return suite_is_green(other);
	blame_list_failures(&failures, experiment);
	EACH(id, &failures) {
		if ((suite_had(other, *id, TEST_PASSED) && !suite_had(other, *id, TEST_FAILED)) ||
		    passes_unnamed(experiment->head[0], other, *id))
			return true;
		skips_them |= suite_had(other, *id, TEST_SKIPPED) > 0;
	}
	/*
	 * A module that fails to load is reported under an id that no passing run has. Its tests then appear
	 * in the other run. If none do, the failing tests have merely gone, which shows nothing.
	 */
	EACH(test, &other->report.tests)
		runs_more |=
			suite_had(other, test->id, TEST_PASSED) > suite_has(experiment->head[0], test->id);
	return suite_is_green(other) && (!failures.len || (runs_more && !skips_them));
}

static enum blame decide_with_red_base(const struct experiment *experiment)
{
	AUTO_STRVEC failures = {0};
	bool has_new_test = false;

	if (experiment->head[0]->timed_out)
		return BLAME_TOO_SLOW;
	if (status_is_unrunnable(experiment->head[0]->status))
		return BLAME_UNRUNNABLE;
	blame_list_failures(&failures, experiment);
	if (!failures.len)
		return BLAME_NOTHING;
	if (!experiment->head[2])
		return BLAME_NEEDS_HEAD;
	EACH(id, &failures)
		has_new_test |= !suite_had(experiment->base, *id, TEST_PASSED) &&
				(experiment->tests_changed ||
				 !passes_unnamed(experiment->head[0], experiment->base, *id));
	return has_new_test ? BLAME_UNEXPLAINED : BLAME_NEWLY_FAILING;
}

/*
 * A suite that fails every other time goes red, red, green in one review of eight, and a busy machine fails
 * several runs in a row. So before the change is blamed, head fails three times and the control passes twice.
 */
enum blame blame_decide(const struct experiment *experiment)
{
	const struct suite_result *head = experiment->head[0], *base = experiment->base;
	const struct suite_result *first = experiment->tests_changed ? experiment->control[0] : base;
	const struct suite_result *second = experiment->control[experiment->tests_changed];

	if (experiment->head[2] && suite_is_green(experiment->head[2]))
		return BLAME_FLAKY;
	if (!suite_is_green(base) || (head->timed_out && base->seconds > head->seconds * QUICK_SHARE))
		return decide_with_red_base(experiment);
	if (experiment->lack)
		return BLAME_LACK;
	if (experiment->command_outdated)
		return BLAME_OUTDATED_COMMAND;
	/* A denial that the control meets too, and passes with, was some other test's and not the cause. */
	if (head->denials & ~base->denials) {
		if (!first)
			return BLAME_NEEDS_CONTROL;
		if (head->denials & ~(base->denials | first->denials) ||
		    !blame_is_cleared_by(experiment, first))
			return BLAME_SANDBOX;
	}
	if (!head_is_steady(experiment))
		return BLAME_FLAKY;
	/* A third hang would cost another whole time limit. */
	if (!experiment->head[2] && !experiment->head[1]->timed_out)
		return BLAME_NEEDS_HEAD;
	if (first && !blame_is_cleared_by(experiment, first))
		return BLAME_UNEXPLAINED;
	if (!second)
		return BLAME_NEEDS_CONTROL;
	return blame_is_cleared_by(experiment, second) ? BLAME_CHANGE : BLAME_FLAKY;
}
