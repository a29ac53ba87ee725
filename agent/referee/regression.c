#include "agent/referee/regression.h"

#include "agent/referee/accusation.h"
#include "agent/referee/hunks.h"
#include "repo/tree.h"
#include "util/regex.h"

/* The experiment, and the runs that it borrows beyond those which the suite keeps. */
struct comparison {
	const struct referee *referee;
	struct suite *suite;
	struct experiment experiment;
	struct suite_result third, control[2];
	struct edits tests; /* what turns base's tests into head's */
};

static void comparison_release(struct comparison *comparison)
{
	suite_result_release(&comparison->third);
	suite_result_release(&comparison->control[0]);
	suite_result_release(&comparison->control[1]);
	edits_release(&comparison->tests);
}

static bool names_a_removed_path(const struct referee *referee, const struct suite *suite)
{
	AUTO_STRVEC words = {0};

	regex_all(&words, span_of(suite_command(suite)), "(?:\\./)?([\\w.][\\w./+-]*)");
	EACH(word, &words) {
		AUTO_FREE char *path = folder_follow(suite_folder(suite), span_of(*word));
		struct entry base, head;
		struct error ignored;

		if (path && *path &&
		    tree_find(&base, referee->repo, &referee->range->tree[SIDE_BASE], path, &ignored) == 0 &&
		    tree_find(&head, referee->repo, &referee->range->tree[SIDE_HEAD], path, &ignored) == 0 &&
		    base.mode && !head.mode)
			return true;
	}
	return false;
}

static int gather_tests(struct comparison *comparison, struct error *err)
{
	AUTO_HUNK_SET set = {0};

	if (hunk_set_load(&set, comparison->referee, SIDE_BASE, err) < 0)
		return -1;
	EACH(hunk, &set.hunks)
		hunk->chosen = hunk->in_test;
	hunk_set_apply(&comparison->tests, &set);
	comparison->experiment.tests_changed =
		comparison->tests.len ||
		!streq(suite_command_on(comparison->suite, SIDE_BASE), suite_command(comparison->suite));
	return 0;
}

/*
 * Head's new tests may keep the whole control from compiling. If it never reached a failing test whose file
 * the change leaves alone, base as it stands is the control for that test.
 */
static bool control_missed_an_old_test(const struct comparison *comparison)
{
	EACH(test, &comparison->experiment.head[0]->report.tests)
		if (test->outcome == TEST_FAILED && test->file &&
		    !edits_find(&comparison->tests, test->file) &&
		    suite_had(comparison->experiment.base, test->id, TEST_PASSED) &&
		    !suite_has(&comparison->control[0], test->id))
			return true;
	return false;
}

static int run_control(struct comparison *comparison, struct error *err)
{
	struct experiment *experiment = &comparison->experiment;
	size_t index = experiment->control[0] != NULL;
	struct suite_result *result = &comparison->control[index];

	if (suite_run(comparison->suite, SIDE_BASE, experiment->tests_changed ? &comparison->tests : NULL,
		      result, err) < 0) {
		if (err->kind != ERROR_INPUT)
			return -1;
		result->status = 1; /* base has no room for head's tests */
	}
	if (experiment->tests_changed && !index && !blame_is_cleared_by(experiment, result) &&
	    control_missed_an_old_test(comparison))
		experiment->tests_changed = false;
	else
		experiment->control[index] = result;
	return 0;
}

static int run_experiment(enum blame *out, struct comparison *comparison, struct error *err)
{
	int status = 0;

	while (status == 0) {
		*out = blame_decide(&comparison->experiment);
		if (*out == BLAME_NEEDS_CONTROL) {
			status = run_control(comparison, err);
		} else if (*out == BLAME_NEEDS_HEAD) {
			status = suite_run(comparison->suite, SIDE_HEAD, NULL, &comparison->third, err);
			comparison->experiment.head[2] = &comparison->third;
		} else {
			break;
		}
	}
	return status;
}

static int explain_no_result(enum blame blame, const struct experiment *experiment,
			     const struct command_run *run, struct error *err)
{
	if (blame == BLAME_TOO_SLOW)
		return error_set(
			err, ERROR_FATAL,
			"the suite ran out of time; raise --test-timeout, or choose a shorter one with --test. " INIT_HINT);
	if (blame == BLAME_LACK)
		return error_set(
			err, ERROR_FATAL,
			"the suite fails on head, but perhaps only for want of what the change now needs: %s. " INIT_HINT,
			experiment->lack);
	if (blame == BLAME_OUTDATED_COMMAND)
		return error_set(
			err, ERROR_FATAL,
			"the suite fails on head, but the change has altered how it must be run; give the new "
			"commands with --test and --setup. It ended:\n%.*s",
			SPAN_ARGS(command_run_excerpt(run, NULL, 3)));
	if (blame == BLAME_UNRUNNABLE)
		return error_set(err, ERROR_FATAL,
				 "the suite cannot be run; choose it with --test, and what it needs "
				 "with --setup or --mount. " INIT_HINT " It ended:\n%.*s",
				 SPAN_ARGS(command_run_excerpt(run, NULL, 3)));
	return error_set(
		err, ERROR_FATAL,
		"the suite fails on head alone, but perhaps only because the sandbox %s; leave "
		"such tests out with --test, or supply what they need with --setup or --mount. " INIT_HINT,
		sandbox_denial_words(experiment->head[0]->denials & ~experiment->base->denials));
}

/* `words` follow "the suite". They get the project's name if there are others. */
static void note_state(const struct comparison *comparison, enum suite_state state, const char *words,
		       const struct strvec *failures)
{
	const struct lab_projects *in_use = lab_in_use(comparison->referee->lab);
	struct record *record = comparison->referee->record;
	size_t place = 0;

	while (in_use->items[place] != comparison->suite->project)
		place++;
	AUTO_FREE char *named = xformat("%s: %s", record_project_name(&record->projects.items[place]), words);

	comparison->suite->state = state;
	record_add_suite(record, place, state, comparison->referee->suites->in_use.len > 1 ? named : words,
			 suite_counts(comparison->experiment.head[0]), failures);
}

static int record_blame(struct accusation *accusation, const struct comparison *comparison, enum blame blame,
			struct error *err)
{
	const struct experiment *experiment = &comparison->experiment;
	const struct referee *referee = comparison->referee;
	struct test_counts counts = suite_counts(experiment->head[0]);
	struct record *record = referee->record;
	AUTO_STRVEC failures = {0};
	AUTO_BUF names = {0};
	AUTO_EVIDENCE runs = {0};

	blame_list_failures(&failures, experiment);
	suite_list_tests(&names, &failures);
	suite_add_run(&runs, "suite", "head", experiment->head[0]);
	AUTO_FREE char *on_both = xformat(
		"fails on head, but on base too%s%s",
		names.len ? "; these fail on head alone: "
		: counts.passed
			? ""
			: ", and names no test that passes, so it checked nothing (see --test and --setup)",
		buf_text(&names));

	switch (blame) {
	case BLAME_CHANGE:
		note_state(comparison, SUITE_BROKEN, "fails on head, and passes on base", &failures);
		accusation_add(accusation, comparison->suite, experiment, buf_text(&names), true);
		return 0;
	case BLAME_UNEXPLAINED:
		note_state(comparison, SUITE_UNEXPLAINED, "fails on head, in tests that are new or edited",
			   &failures);
		accusation_add(accusation, comparison->suite, experiment, buf_text(&names), false);
		return 0;
	case BLAME_FLAKY:
		note_state(comparison, SUITE_FLAKY, "is flaky, so its failure on head does not block", NULL);
		observer_notice(referee->observer,
				"the suite is flaky: it failed on head, but runs of the same code disagree");
		return 0;
	case BLAME_NEWLY_FAILING:
	case BLAME_NOTHING:
		note_state(comparison, SUITE_FAILS_ON_BOTH, on_both, &failures);
		record_add_runs(record, &runs);
		return 0;
	case BLAME_SANDBOX:
	case BLAME_LACK:
	case BLAME_OUTDATED_COMMAND:
	case BLAME_UNRUNNABLE:
	case BLAME_TOO_SLOW:
	case BLAME_NEEDS_HEAD: /* run_experiment has dealt with these two */
	case BLAME_NEEDS_CONTROL:
		break;
	}
	note_state(comparison, SUITE_UNEXPLAINED, "fails on head, for a cause that may not be the change",
		   &failures);
	record_add_runs(record, &runs);
	return explain_no_result(blame, experiment, runs.items, err);
}

static int compare(struct accusation *accusation, const struct referee *referee, struct suite *suite,
		   struct error *err)
{
	AUTO(comparison_release) struct comparison comparison = {referee, suite};
	struct experiment *experiment = &comparison.experiment;
	enum blame blame;

	if (suite_on(suite, SIDE_HEAD, &experiment->head[0], err) < 0)
		return -1;
	if (suite_is_green(experiment->head[0])) {
		struct test_counts counts = suite_counts(experiment->head[0]);
		AUTO_FREE char *counted =
			xformat("passes on head (%zu test%s)", counts.passed, plural(counts.passed));

		note_state(&comparison, SUITE_PASSES, counts.known ? counted : "passes on head", NULL);
		return 0;
	}
	experiment->head[1] = &suite->sides[SIDE_HEAD].retry;
	experiment->command_outdated =
		referee->head_has_other_commands || names_a_removed_path(referee, suite);
	experiment->lack = lab_newly_lacks(referee->lab, suite->project);
	if (suite_on(suite, SIDE_BASE, &experiment->base, err) < 0 || gather_tests(&comparison, err) < 0 ||
	    run_experiment(&blame, &comparison, err) < 0)
		return -1;
	if (record_blame(accusation, &comparison, blame, err) == 0)
		return 0;
	if (*suite_folder(suite))
		return error_set(err, err->kind, "in %s, %s", suite_folder(suite), err->message);
	return -1;
}

int regression_look(const struct referee *referee, struct error *err)
{
	AUTO_ACCUSATION accusation = {referee};
	struct error later;
	int status = lab_ready(referee->lab, SIDE_HEAD, err);
	bool has_sandbox = status == 0;

	/* One project's trouble must not hide another's bug, so all are tried and the first error is kept. */
	EACH(project, lab_in_use(referee->lab)) {
		if (lab_project_ready(referee->lab, *project, SIDE_HEAD, status ? &later : err) == 0)
			continue;
		status = -1;
		if (lab_broken_setup(referee->lab, *project))
			accuse_setup(referee, *project);
	}
	if (!has_sandbox)
		return -1;
	EACH(suite, &referee->suites->in_use)
		if (compare(&accusation, referee, *suite, status ? &later : err) < 0)
			status = -1;
	accusation_record(&accusation);
	return status;
}

void regression_list_accused(struct suite_list *out, const struct referee *referee)
{
	EACH(suite, &referee->suites->in_use)
		if ((*suite)->is_accused)
			*PUSH(out) = *suite;
}

struct finding *regression_finding(const struct record *record)
{
	EACH(finding, &record->findings)
		if (finding->source == SOURCE_SUITE)
			return finding;
	return NULL;
}

void regression_give_up(const struct referee *referee)
{
	struct record *record = referee->record;
	struct finding *finding = regression_finding(record);
	AUTO_SUITE_LIST accused = {0};
	AUTO_BUF names = {0};

	regression_list_accused(&accused, referee);
	if (!finding || finding->judgement.verdict != VERDICT_UNJUDGED || !accused.len)
		return;
	const struct suite_result *head = &accused.items[0]->sides[SIDE_HEAD].first;

	findings_remove(&record->findings, finding);
	suite_add_run(&record->runs, "suite", "head", head);
	suite_list_tests(&names, &record->newly_failing);
	record_fail(
		record,
		"%s %s on head, but passed under no other version of the code either, so the cause may be the "
		"sandbox. Try it with `assay sandbox`, and %s. " INIT_HINT " It ended:\n%.*s",
		names.len ? buf_text(&names) : "the edited suite",
		head->timed_out ? "ran out of time" : "failed",
		head->timed_out
			? "raise --test-timeout"
			: "mend it, supply what it needs with --setup or --mount, or leave it out with --test",
		SPAN_ARGS(head->report.decisive_line
				  ? span_of(head->report.decisive_line)
				  : command_run_excerpt(&record->runs.items[record->runs.len - 1], NULL, 3)));
}
