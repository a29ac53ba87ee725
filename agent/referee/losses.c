#include "agent/referee/losses.h"

/* Whether a proof is worth keeping decides nothing, so only a suite this quick is run whole to learn it. */
#define QUICK_SUITE_SECONDS 5

void suite_ruling_release(struct suite_ruling *ruling)
{
	free(ruling->broken);
	evidence_release(&ruling->runs);
	*ruling = (struct suite_ruling){0};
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
		/*
		 * A crash on head hides the later tests, so base speaks for those, unless the change removed
		 * them.
		 */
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

/* One fix, on its way through the suites. */
struct hearing {
	struct suite_ruling *ruling;
	const struct edits *fix;
	struct riders *riders;
	const struct halt *halt;
	bool stays_broken; /* a suite is green on base, and red both on head and with the fix */
};

/* If all the tests pass on head, a selection that passes with the fix need not be run there. */
static int find_head(const struct suite_result **out, struct suite *suite, const struct suite_result *fixed,
		     struct error *err)
{
	*out = suite_known_on_head(suite->whole);
	if (*out && suite_is_green(*out) && suite_is_green(fixed) && selection_has_worked(fixed))
		return 0;
	return suite_on(suite, SIDE_HEAD, out, err);
}

/* Whether a run is no worse than head's, so that nothing in it can be the riders' doing. */
static bool went_well(const struct suite_result *head, const struct suite_result *run)
{
	AUTO_STRVEC lost = {0};

	if (run->timed_out || run->report.exited_early || run->report.counted != head->report.counted)
		return head->timed_out;
	EACH(test, &run->report.tests)
		if (test->outcome == TEST_FAILED &&
		    suite_had(run, test->id, TEST_FAILED) > suite_had(head, test->id, TEST_FAILED))
			return false;
	add_losses(&lost, head, run, NULL, true);
	return !lost.len && (suite_is_green(run) || test_report_count(&run->report, TEST_FAILED));
}

/* `*rode` is false if there are no riders, or if their files find no room beside the others. */
static int run_with_riders(struct suite_result *out, bool *rode, const struct hearing *hearing,
			   struct suite *suite, struct error *err)
{
	AUTO_EDITS all = {0};

	*rode = false;
	if (!hearing->riders->len)
		return 0;
	edits_add_all(&all, hearing->fix);
	riders_gather_files(&all, hearing->riders);
	*rode = suite_run_fix(suite, &all, hearing->halt, out, err) == 0;
	return *rode || err->kind == ERROR_INPUT ? 0 : -1;
}

/*
 * The run with the fix comes first, so that it does not wait for head's, which may still be going on. If it
 * goes wrong with the riders, it is made again without them.
 */
static int run_with_fix(struct suite_result *fixed, const struct suite_result **head, struct hearing *hearing,
			struct suite *suite, struct error *err)
{
	AUTO_SUITE_RESULT ridden = {0};
	bool rode;

	if (run_with_riders(&ridden, &rode, hearing, suite, err) < 0 ||
	    (rode && find_head(head, suite, &ridden, err) < 0))
		return -1;
	if (rode && went_well(*head, &ridden)) {
		riders_read(hearing->riders, suite, *head, &ridden);
		*fixed = TAKE(ridden);
		return 0;
	}
	if (suite_run_fix(suite, hearing->fix, hearing->halt, fixed, err) < 0 ||
	    find_head(head, suite, fixed, err) < 0)
		return -1;
	if (rode && went_well(*head, fixed))
		riders_blame(hearing->riders, *head, &ridden);
	return 0;
}

static int judge_by(struct hearing *hearing, struct suite *suite, struct error *err)
{
	static const struct suite_result not_needed;
	struct suite_ruling *ruling = hearing->ruling;
	const struct suite_result *head, *base = NULL;
	AUTO_SUITE_RESULT fixed = {0};

	if (run_with_fix(&fixed, &head, hearing, suite, err) < 0)
		return -1;
	if (suite_is_narrowed(suite) && !selection_has_worked(head))
		return judge_by(hearing, suite->whole, err);
	if (head->timed_out && fixed.timed_out) {
		ruling->out_of_time = hearing->stays_broken = true;
		return 0;
	}
	if (!suite_is_green(head))
		base = &not_needed;
	for (int attempt = 0; attempt < 2 && (!attempt || ruling->broken); attempt++) {
		if ((attempt && suite_run_fix(suite, hearing->fix, hearing->halt, &fixed, err) < 0) ||
		    (base && !suite_is_green(&fixed) && suite_on(suite, SIDE_BASE, &base, err) < 0))
			return -1;
		replace(&ruling->broken, what_broke(base, head, &fixed));
	}
	ruling->mended |= base && suite_is_green(&fixed);
	ruling->checked |= !base || suite_is_green(&fixed) || has_passes(head) || has_passes(base);
	hearing->stays_broken |= base && suite_is_green(base) && !suite_is_green(&fixed);
	if (!selection_was_empty(&fixed))
		suite_add_run(&ruling->runs, "suite", "head+fix", &fixed);
	return 0;
}

int suites_judge_fix(struct suite_ruling *out, const struct suite_list *suites, const struct edits *fix,
		     struct riders *riders, const struct halt *halt, struct error *err)
{
	struct hearing hearing = {out, fix, riders, halt};

	EACH(suite, suites) {
		/*
		 * A project that cannot be set up has nothing to lose, and must not cost the others their
		 * findings.
		 */
		if (lab_project_ready((*suite)->options->lab, (*suite)->project, SIDE_HEAD, err) < 0 &&
		    err->kind != ERROR_HALTED)
			continue;
		if (!out->broken && judge_by(&hearing, *suite, err) < 0)
			return -1;
	}
	out->mended &= !hearing.stays_broken;
	return 0;
}

/* Tests that have no names can only be told from the others by a run without them. */
static int run_riders_alone(struct hearing *hearing, struct suite *suite, struct error *err)
{
	static const struct suite_result no_tests = {.narrowed = true, .report.counted = true};
	const struct suite_result *head = &no_tests;
	AUTO_SUITE_RESULT run = {0};
	bool rode;

	if (run_with_riders(&run, &rode, hearing, suite, err) < 0 ||
	    (suite_has(&run, TEST_UNNAMED) && suite_on(suite, SIDE_HEAD, &head, err) < 0))
		return -1;
	if (rode && !run.timed_out)
		riders_read(hearing->riders, suite, head, &run);
	return 0;
}

int suite_try_riders(struct suite *suite, struct narrowed_suites *narrowed, const struct edits *fix,
		     struct riders *riders, struct error *err)
{
	struct hearing hearing = {.fix = fix, .riders = riders};
	const struct suite_result *head = NULL;
	AUTO_SUITE_RESULT unused = {0};
	AUTO_EDITS files = {0};

	if (!suite_is_narrowed(suite) && suite_on(suite, SIDE_HEAD, &head, err) < 0)
		return -1;
	if (head && head->seconds <= QUICK_SUITE_SECONDS)
		return run_with_fix(&unused, &head, &hearing, suite, err);
	riders_gather_files(&files, riders);
	if (suite_narrow_to_new(&suite, narrowed, suite->whole, &files, err) < 0)
		return -1;
	return suite_is_narrowed(suite) ? run_riders_alone(&hearing, suite, err) : 0;
}
