#include "agent/referee/regression.h"

#include "agent/referee/blocking.h"
#include "agent/referee/hunks.h"
#include "project/file_kind.h"
#include "repo/tree.h"
#include "util/redact.h"
#include "util/regex.h"

/* The experiment, and the runs that it borrows beyond those which the suite keeps. */
struct comparison {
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

/* Until a search finds better, the finding points at the first changed file that could be the cause. */
static struct finding new_finding(enum finding_source source, const struct change *change,
				  const char *command)
{
	const char *path = NULL;

	EACH(file, &change->files)
		if (!path && !path_is_test(file->path) && !path_is_prose(file->path))
			path = file->path;
	return (struct finding){.source = source,
				.judgement = {.verdict = VERDICT_CONFIRMED, .origin = ORIGIN_REGRESSION},
				.severity = SEVERITY_HIGH,
				.path = xstrdup(path ? path : change->files.items[0].path),
				.line = 1,
				.test_command = redact_dup(command)};
}

static void report_setup(const struct referee *referee)
{
	const struct stack *stack = lab_stack(referee->lab, SIDE_HEAD);
	AUTO_FINDING finding = new_finding(SOURCE_SETUP, referee->change, stack->setup);

	finding.title = xstrdup("The change breaks the project's set-up");
	finding.explanation = xstrdup("Installing the dependencies works on base, and failed twice on head.");
	evidence_add_all(&finding.judgement.runs, lab_broken_setup(referee->lab));
	finding_name(&finding, STRINGS("set-up", stack->key.hex));
	record_put(referee->record, &finding);
}

static void add_run(struct evidence *runs, const char *gate, const char *tree,
		    const struct suite_result *result)
{
	evidence_add(runs, gate, tree, result->status, buf_span(&result->output), NULL);
}

static void report_suite(const struct referee *referee, const struct experiment *experiment,
			 const char *names, bool proven)
{
	AUTO_FINDING finding = new_finding(SOURCE_SUITE, referee->change, suite_command(referee->suite));

	finding.title = xstrdup("The change breaks the test suite");
	finding.explanation = xformat("The suite %s on base, and %s twice on head%s%s.",
				      suite_is_green(experiment->base) ? "passes" : "has other failures",
				      experiment->head[0]->timed_out ? "ran out of time" : "failed",
				      *names ? ": " : "", names);
	add_run(&finding.judgement.runs, "fails", "head", experiment->head[0]);
	add_run(&finding.judgement.runs, "fails", "head", experiment->head[1]);
	if (proven)
		add_run(&finding.judgement.runs, "origin", "base", experiment->control[0]);
	else
		finding.judgement.verdict = VERDICT_UNJUDGED;
	/* It is named by what fails, so that dismissing it does not dismiss the next breakage too. */
	finding_name(&finding, STRINGS("suite", *names ? names : referee->range->tree[SIDE_HEAD].hex));
	record_put(referee->record, &finding);
}

static bool names_a_removed_path(const struct referee *referee, const char *command)
{
	AUTO_STRVEC words = {0};

	regex_all(&words, span_of(command), "(?:\\./)?([\\w.][\\w./+-]*)");
	EACH(word, &words) {
		struct entry base, head;
		struct error ignored;

		if (tree_find(&base, referee->repo, &referee->range->tree[SIDE_BASE], *word, &ignored) == 0 &&
		    tree_find(&head, referee->repo, &referee->range->tree[SIDE_HEAD], *word, &ignored) == 0 &&
		    base.mode && !head.mode)
			return true;
	}
	return false;
}

static int gather_tests(struct comparison *comparison, const struct referee *referee, struct error *err)
{
	AUTO_HUNK_SET set = {0};

	if (hunk_set_load(&set, referee, SIDE_BASE, err) < 0)
		return -1;
	EACH(hunk, &set.hunks)
		hunk->chosen = hunk->in_test;
	hunk_set_apply(&comparison->tests, &set);
	comparison->experiment.tests_changed =
		comparison->tests.len ||
		!streq(lab_stack(referee->lab, SIDE_BASE)->test, suite_command(referee->suite));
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

static int run_control(struct comparison *comparison, struct suite *suite, struct error *err)
{
	struct experiment *experiment = &comparison->experiment;
	size_t index = experiment->control[0] != NULL;
	struct suite_result *result = &comparison->control[index];

	if (suite_run(suite, SIDE_BASE, experiment->tests_changed ? &comparison->tests : NULL, result, err) <
	    0) {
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

static int run_experiment(enum blame *out, struct comparison *comparison, struct suite *suite,
			  struct error *err)
{
	int status = 0;

	while (status == 0) {
		*out = blame_decide(&comparison->experiment);
		if (*out == BLAME_NEEDS_CONTROL) {
			status = run_control(comparison, suite, err);
		} else if (*out == BLAME_NEEDS_HEAD) {
			status = suite_run(suite, SIDE_HEAD, NULL, &comparison->third, err);
			comparison->experiment.head[2] = &comparison->third;
		} else {
			break;
		}
	}
	return status;
}

static struct test_counts count_tests(const struct test_report *report)
{
	return (struct test_counts){report->counted, test_report_count(report, TEST_PASSED),
				    test_report_count(report, TEST_FAILED),
				    test_report_count(report, TEST_SKIPPED)};
}

static int explain_no_result(enum blame blame, const struct experiment *experiment,
			     const struct command_run *run, struct error *err)
{
	if (blame == BLAME_TOO_SLOW)
		return error_set(
			err, ERROR_FATAL,
			"the suite ran out of time; raise --test-timeout, or choose a shorter one with --test");
	if (blame == BLAME_OUTDATED_COMMAND)
		return error_set(
			err, ERROR_FATAL,
			"the suite fails on head, but the change has altered how it must be run; give the new "
			"commands with --test and --setup. It ended:\n%.*s",
			SPAN_ARGS(command_run_excerpt(run, NULL, 3)));
	if (blame == BLAME_UNRUNNABLE)
		return error_set(err, ERROR_FATAL,
				 "the suite cannot be run; choose it with --test, and what it needs "
				 "with --setup or --mount. It ended:\n%.*s",
				 SPAN_ARGS(command_run_excerpt(run, NULL, 3)));
	return error_set(err, ERROR_FATAL,
			 "the suite fails on head alone, but perhaps only because the sandbox %s; leave "
			 "such tests out with --test, or supply what they need with --setup or --mount",
			 sandbox_denial_words(experiment->head[0]->denials & ~experiment->base->denials));
}

static int record_blame(const struct referee *referee, enum blame blame, const struct experiment *experiment,
			struct error *err)
{
	struct test_counts counts = count_tests(&experiment->head[0]->report);
	struct record *record = referee->record;
	AUTO_STRVEC failures = {0};
	AUTO_BUF names = {0};
	AUTO_EVIDENCE runs = {0};

	blame_list_failures(&failures, experiment);
	suite_list_tests(&names, &failures);
	add_run(&runs, "suite", "head", experiment->head[0]);
	AUTO_FREE char *on_both = xformat(
		"fails on head, but on base too%s%s",
		names.len ? "; these fail on head alone: "
		: counts.passed
			? ""
			: ", and names no test that passes, so it checked nothing (see --test and --setup)",
		buf_text(&names));

	switch (blame) {
	case BLAME_CHANGE:
		record_set_suite(record, SUITE_BROKEN, "fails on head, and passes on base", counts,
				 &failures);
		report_suite(referee, experiment, buf_text(&names), true);
		return 0;
	case BLAME_UNEXPLAINED:
		record_set_suite(record, SUITE_UNEXPLAINED, "fails on head, in tests that are new or edited",
				 counts, &failures);
		report_suite(referee, experiment, buf_text(&names), false);
		return 0;
	case BLAME_FLAKY:
		record_set_suite(record, SUITE_FLAKY, "is flaky, so its failure on head does not block",
				 counts, NULL);
		observer_notice(referee->observer,
				"the suite is flaky: it failed on head, but runs of the same code disagree");
		return 0;
	case BLAME_NEWLY_FAILING:
	case BLAME_NOTHING:
		record_set_suite(record, SUITE_FAILS_ON_BOTH, on_both, counts, &failures);
		record_add_runs(record, &runs);
		return 0;
	case BLAME_SANDBOX:
	case BLAME_OUTDATED_COMMAND:
	case BLAME_UNRUNNABLE:
	case BLAME_TOO_SLOW:
	case BLAME_NEEDS_HEAD: /* run_experiment has dealt with these two */
	case BLAME_NEEDS_CONTROL:
		break;
	}
	record_set_suite(record, SUITE_UNEXPLAINED, "fails on head, for a cause that may not be the change",
			 counts, &failures);
	record_add_runs(record, &runs);
	return explain_no_result(blame, experiment, runs.items, err);
}

int regression_look(const struct referee *referee, struct error *err)
{
	struct suite *suite = referee->suite;
	AUTO(comparison_release) struct comparison comparison = {0};
	struct experiment *experiment = &comparison.experiment;
	enum blame blame;

	if (lab_ready(referee->lab, SIDE_HEAD, err) < 0) {
		if (lab_broken_setup(referee->lab))
			report_setup(referee);
		return -1;
	}
	if (!suite_command(suite))
		return 0;
	if (suite_on(suite, SIDE_HEAD, &experiment->head[0], err) < 0)
		return -1;
	if (suite_is_green(experiment->head[0])) {
		struct test_counts counts = count_tests(&experiment->head[0]->report);
		AUTO_FREE char *counted =
			xformat("passes on head (%zu test%s)", counts.passed, plural(counts.passed));

		record_set_suite(referee->record, SUITE_PASSES, counts.known ? counted : "passes on head",
				 counts, NULL);
		return 0;
	}
	experiment->head[1] = &suite->sides[SIDE_HEAD].retry;
	experiment->command_outdated =
		referee->head_has_other_commands || names_a_removed_path(referee, suite_command(suite));
	if (suite_on(suite, SIDE_BASE, &experiment->base, err) < 0 ||
	    gather_tests(&comparison, referee, err) < 0 ||
	    run_experiment(&blame, &comparison, suite, err) < 0)
		return -1;
	return record_blame(referee, blame, experiment, err);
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
	const struct suite_result *head = &referee->suite->sides[SIDE_HEAD].first;
	AUTO_BUF names = {0};

	if (!finding || finding->judgement.verdict != VERDICT_UNJUDGED)
		return;
	findings_remove(&record->findings, finding);
	add_run(&record->runs, "suite", "head", head);
	suite_list_tests(&names, &record->newly_failing);
	record_fail(
		record,
		"%s %s on head, but passed under no other version of the code either, so the cause may be the "
		"sandbox. Try it with `assay sandbox`, and %s. It ended:\n%.*s",
		names.len ? buf_text(&names) : "the edited suite",
		head->timed_out ? "ran out of time" : "failed",
		head->timed_out
			? "raise --test-timeout"
			: "mend it, supply what it needs with --setup or --mount, or leave it out with --test",
		SPAN_ARGS(head->report.decisive_line
				  ? span_of(head->report.decisive_line)
				  : command_run_excerpt(&record->runs.items[record->runs.len - 1], NULL, 3)));
}
