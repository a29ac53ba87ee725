#include "agent/referee/regression.h"

#include "agent/referee/accusation.h"
#include "agent/referee/suite_check.h"

/* One suite in use: its affected tests, and all of them. `decided` is the one that counts so far, or NULL. */
struct inquiry {
	struct suite_check affected, whole;
	struct suite_check *decided;
};

struct inquiries {
	struct inquiry *items;
	size_t len;
};

static void inquiry_release(struct inquiry *inquiry)
{
	suite_check_release(&inquiry->affected);
	suite_check_release(&inquiry->whole);
}

static void inquiries_release(struct inquiries *inquiries)
{
	RELEASE_ALL(inquiries, inquiry_release);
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
static void note_state(const struct suite_check *check, enum suite_state state, const char *words,
		       const struct strvec *failures)
{
	const struct lab_projects *in_use = lab_in_use(check->referee->lab);
	struct record *record = check->referee->record;
	const struct suite_result *whole = suite_known_on_head(check->suite->whole);
	const struct suite_result *head = whole ? whole : check->experiment.head[0];
	size_t place = 0;

	while (in_use->items[place] != check->suite->project)
		place++;
	AUTO_FREE char *scoped =
		xformat("%s%s", words, head->narrowed ? "; only the affected tests ran" : "");
	AUTO_FREE char *named =
		xformat("%s: %s", record_project_name(&record->projects.items[place]), scoped);

	check->suite->whole->state = state;
	check->suite->whole->decider = check->suite;
	record_set_suite(record, place, state, check->referee->suites->in_use.len > 1 ? named : scoped,
			 suite_counts(head), failures);
}

static int record_blame(const struct suite_check *check, struct error *err)
{
	const struct experiment *experiment = &check->experiment;
	const struct referee *referee = check->referee;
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

	switch (check->blame) {
	case BLAME_CHANGE:
		note_state(check, SUITE_BROKEN, "fails on head, and passes on base", &failures);
		return 0;
	case BLAME_UNEXPLAINED:
		note_state(check, SUITE_UNEXPLAINED, "fails on head, in tests that are new or edited",
			   &failures);
		return 0;
	case BLAME_FLAKY:
		note_state(check, SUITE_FLAKY, "is flaky, so its failure on head does not block", NULL);
		observer_notice(referee->observer,
				"the suite is flaky: it failed on head, but runs of the same code disagree");
		return 0;
	case BLAME_NEWLY_FAILING:
	case BLAME_NOTHING:
		note_state(check, SUITE_FAILS_ON_BOTH, on_both, &failures);
		record_add_runs(record, &runs);
		return 0;
	case BLAME_SANDBOX:
	case BLAME_LACK:
	case BLAME_OUTDATED_COMMAND:
	case BLAME_UNRUNNABLE:
	case BLAME_TOO_SLOW:
	case BLAME_NEEDS_HEAD: /* suite_check_run has dealt with these two */
	case BLAME_NEEDS_CONTROL:
		break;
	}
	note_state(check, SUITE_UNEXPLAINED, "fails on head, for a cause that may not be the change",
		   &failures);
	record_add_runs(record, &runs);
	return explain_no_result(check->blame, experiment, runs.items, err);
}

/* Makes this the check that counts, and says in the record how it came out. */
static int decide(struct inquiry *inquiry, struct suite_check *check, struct error *err)
{
	struct test_counts counts = suite_counts(check->experiment.head[0]);
	AUTO_FREE char *counted =
		xformat("passes on head (%zu test%s)", counts.passed, plural(counts.passed));
	const char *root = suite_folder(check->suite);

	inquiry->decided = check;
	if (suite_check_is_green(check)) {
		note_state(check, SUITE_PASSES, counts.known ? counted : "passes on head", NULL);
		return 0;
	}
	if (record_blame(check, err) == 0)
		return 0;
	return *root ? error_set(err, err->kind, "in %s, %s", root, err->message) : -1;
}

/* Affected tests that all fail on base too have checked nothing, where the rest of the suite may. */
static bool affected_tests_decide(const struct suite_check *affected)
{
	if (suite_check_is_green(affected) || suite_check_blames_change(affected))
		return true;
	return affected->suite->options->affected_only &&
	       (affected->blame != BLAME_NOTHING || suite_counts(affected->experiment.head[0]).passed);
}

static int try_affected(struct inquiry *inquiry, struct error *err)
{
	struct suite_check *affected = &inquiry->affected;
	struct suite *whole = inquiry->whole.suite;
	const struct suite_result *head;

	if (suite_recall(whole))
		return 0;
	if (suite_narrow(&affected->suite, &affected->referee->suites->narrowed, whole, NULL, err) < 0)
		return -1;
	if (affected->suite == whole)
		return 0;
	if (suite_on(affected->suite, SIDE_HEAD, &head, err) < 0)
		return -1;
	whole->cannot_narrow = !selection_has_worked(head);
	if (whole->cannot_narrow)
		return 0;
	if (suite_check_run(affected, err) < 0)
		return -1;
	return affected_tests_decide(affected) ? decide(inquiry, affected, err) : 0;
}

/* A breakage that the affected tests have proven stands, unless they pass as part of the whole. */
static int try_whole(struct inquiry *inquiry, struct error *err)
{
	struct suite_check *whole = &inquiry->whole;
	const struct suite_result *head;

	if (inquiry->decided && whole->suite->options->affected_only)
		return 0;
	if (suite_on(whole->suite, SIDE_HEAD, &head, err) < 0)
		return -1;
	if (inquiry->decided && suite_check_blames_change(inquiry->decided) && !suite_is_green(head))
		return decide(inquiry, inquiry->decided, err);
	return suite_check_run(whole, err) < 0 ? -1 : decide(inquiry, whole, err);
}

static void accuse(const struct referee *referee, const struct inquiries *inquiries)
{
	AUTO_ACCUSATION accusation = {referee};

	EACH(inquiry, inquiries) {
		const struct suite_check *decided = inquiry->decided;

		inquiry->whole.suite->is_accused = false;
		if (decided && !suite_check_is_green(decided) &&
		    (decided->blame == BLAME_CHANGE || decided->blame == BLAME_UNEXPLAINED))
			accusation_add(&accusation, decided);
	}
	accusation_record(&accusation);
}

/* Every project's affected tests go before any whole suite, since a deadline may come at any time. */
static int compare_suites(const struct referee *referee, int status, struct error *err)
{
	static int (*const rounds[])(struct inquiry *, struct error *) = {try_affected, try_whole};
	AUTO(inquiries_release) struct inquiries inquiries = {0};
	struct error later;

	EACH(suite, &referee->suites->in_use)
		*PUSH(&inquiries) = (struct inquiry){{referee}, {referee, *suite}};
	for (size_t i = 0; i < COUNT(rounds); i++) {
		EACH(inquiry, &inquiries) {
			if (rounds[i](inquiry, status ? &later : err) < 0)
				status = -1;
			accuse(referee, &inquiries);
		}
	}
	return status;
}

int regression_look(const struct referee *referee, struct error *err)
{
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
	return has_sandbox ? compare_suites(referee, status, err) : -1;
}

void regression_list_accused(struct suite_list *out, const struct referee *referee)
{
	EACH(suite, &referee->suites->in_use)
		if ((*suite)->is_accused)
			*PUSH(out) = (*suite)->decider;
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
		"%s %s on head, but passed under no other version of the product's code either, so the "
		"cause is the test, its data or the sandbox. Try it with `assay sandbox`, and %s. " INIT_HINT
		" It ended:\n%.*s",
		names.len ? buf_text(&names) : "the edited suite",
		head->timed_out ? "ran out of time" : "failed",
		head->timed_out
			? "raise --test-timeout"
			: "mend it, supply what it needs with --setup or --mount, or leave it out with --test",
		SPAN_ARGS(head->report.decisive_line
				  ? span_of(head->report.decisive_line)
				  : command_run_excerpt(&record->runs.items[record->runs.len - 1], NULL, 3)));
}
