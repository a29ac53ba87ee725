#include "agent/referee/regression.h"

#include "project/file_kind.h"

#include "util/redact.h"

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

static void report_setup(const struct referee *referee, const struct change *change)
{
	const struct lab *lab = referee->lab;
	const struct stack *stack = lab_stack(lab, SIDE_HEAD);
	AUTO_FINDING finding = new_finding(SOURCE_SETUP, change, stack->setup);

	finding.title = xstrdup("The change breaks the project's set-up");
	finding.explanation = xstrdup("Installing the dependencies works on base, and failed twice on head.");
	evidence_add_all(&finding.judgement.runs, lab_broken_setup(lab));
	finding_name(&finding, STRINGS("set-up", stack->key.hex));
	record_put(referee->record, &finding);
}

static void report_suite(const struct referee *referee, const struct change *change)
{
	const struct suite *suite = referee->suite;
	const struct remembered_suite *head = &suite->sides[SIDE_HEAD];
	AUTO_FINDING finding = new_finding(SOURCE_SUITE, change, suite_command(suite));
	AUTO_BUF names = {0};

	suite_list_tests(&names, &head->first.failed);
	finding.title = xstrdup("The change breaks the test suite");
	finding.explanation = xformat("The suite passes on base, and %s twice on head%s%s.",
				      head->first.timed_out ? "ran out of time" : "failed",
				      names.len ? ": " : "", buf_text(&names));
	evidence_add(&finding.judgement.runs, "fails", "head", head->first.status,
		     buf_span(&head->first.output), NULL);
	evidence_add(&finding.judgement.runs, "fails", "head", head->retry.status,
		     buf_span(&head->retry.output), NULL);
	evidence_add(&finding.judgement.runs, "origin", "base", 0,
		     buf_span(&suite->sides[SIDE_BASE].first.output), NULL);
	/* Named by what fails, so that dismissing it does not dismiss the next breakage too. */
	finding_name(&finding,
		     STRINGS("suite", names.len ? buf_text(&names) : referee->range->tree[SIDE_HEAD].hex));
	record_put(referee->record, &finding);
}

/* Keeps the run of a suite that is red on head, but that is not the change's doing. */
static void keep_run(struct record *record, const struct suite_result *head)
{
	AUTO_EVIDENCE runs = {0};

	evidence_add(&runs, "suite", "head", head->status, buf_span(&head->output), NULL);
	record_add_runs(record, &runs);
}

static int explain_red_pair(const struct suite_result *base, const struct suite_result *head,
			    struct record *record, struct error *err)
{
	AUTO_STRVEC lost = {0};
	AUTO_STRVEC broken = {0};
	AUTO_BUF text = {0};

	keep_run(record, head);
	if (status_is_unrunnable(head->status))
		return error_set(
			err, ERROR_FATAL,
			"the suite cannot be run; choose it with --test, and what it needs "
			"with --setup or --mount. It ended:\n%.*s",
			SPAN_ARGS(command_run_excerpt(
				&(struct command_run){.output = (char *)buf_text(&head->output)}, NULL, 3)));
	if (head->timed_out)
		return error_set(err, ERROR_FATAL,
				 "the suite ran out of time; raise --test-timeout, or choose a "
				 "shorter one with --test");
	suite_lost_tests(&lost, base, head);
	EACH(name, &lost)
		if (strvec_sorted_has(&head->failed, *name))
			strvec_push(&broken, *name);
	buf_puts(&text, "fails on head, but on base too");
	if (broken.len) {
		buf_puts(&text, "; these fail on head alone: ");
		suite_list_tests(&text, &broken);
	} else if (!head->passed.len) {
		buf_puts(&text,
			 ", and names no test that passes, so it checked nothing (see --test and --setup)");
	}
	record_set_suite(record, SUITE_FAILS_ON_BOTH, buf_text(&text));
	return 0;
}

/* A new test that needs what the sandbox lacks passes on its author's machine. */
static int excuse_head(const struct suite_result *base, const struct suite_result *head,
		       struct record *record, struct error *err)
{

	EACH(cause, &head->obstacles) {
		if (strvec_has(&base->obstacles, *cause))
			continue;
		keep_run(record, head);
		return error_set(
			err, ERROR_FATAL,
			"the suite fails on head alone, but perhaps only because the sandbox %s; leave "
			"such tests out with --test, or supply what they need with --setup or --mount",
			*cause);
	}
	return 0;
}

static bool fail_alike(const struct suite_result *a, const struct suite_result *b)
{
	EACH(name, &a->failed)
		if (strvec_sorted_has(&b->failed, *name))
			return true;
	return !a->failed.len || !b->failed.len;
}

/* Another test that is flaky on base does not excuse one that fails on head alone. */
static bool passes_where_head_fails(const struct suite_result *base, const struct remembered_suite *head)
{
	EACH(name, &head->first.failed)
		if (strvec_sorted_has(&head->retry.failed, *name) &&
		    strvec_sorted_has(&base->passed, *name) && !strvec_sorted_has(&base->failed, *name))
			return true;
	return suite_is_green(base);
}

/*
 * A suite that fails every other time goes red, red, green in one review of eight, and a busy machine fails
 * runs in a row. So before the change is blamed, each side has one more run, in turn.
 */
static int is_steady(struct suite *suite, bool *out, struct error *err)
{
	const struct remembered_suite *head = &suite->sides[SIDE_HEAD];
	AUTO_SUITE_RESULT again = {0};

	*out = fail_alike(&head->first, &head->retry);
	/* Another hang would cost a whole time limit. */
	if (*out && !head->retry.timed_out) {
		if (suite_run(suite, SIDE_HEAD, NULL, &again, err) < 0)
			return -1;
		*out = !suite_is_green(&again) && fail_alike(&head->first, &again);
	}
	if (!*out)
		return 0;
	if (suite_run(suite, SIDE_BASE, NULL, &again, err) < 0)
		return -1;
	*out = passes_where_head_fails(&again, head);
	return 0;
}

static int blame_change(const struct referee *referee, const struct change *change, struct error *err)
{
	struct suite *suite = referee->suite;
	struct record *record = referee->record;
	bool steady;

	if (excuse_head(&suite->sides[SIDE_BASE].first, &suite->sides[SIDE_HEAD].first, record, err) < 0 ||
	    is_steady(suite, &steady, err) < 0)
		return -1;
	record_set_suite(record, steady ? SUITE_BROKEN : SUITE_FLAKY,
			 steady ? "fails on head, and passes on base"
				: "is flaky, so its failure on head does not block");
	if (steady)
		report_suite(referee, change);
	else
		observer_notice(referee->observer,
				"the suite is flaky: it failed on head, but runs of the same code disagree");
	return 0;
}

int regression_look(const struct referee *referee, const struct change *change, struct error *err)
{
	struct suite *suite = referee->suite;
	struct record *record = referee->record;
	const struct suite_result *head, *base;

	if (lab_ready(suite->lab, SIDE_HEAD, err) < 0) {
		if (lab_broken_setup(suite->lab))
			report_setup(referee, change);
		return -1;
	}
	if (!suite_command(suite))
		return 0;
	if (suite_on(suite, SIDE_HEAD, &head, err) < 0)
		return -1;
	if (suite_is_green(head)) {
		AUTO_FREE char *counted =
			xformat("passes on head (%zu test%s)", head->passed.len, plural(head->passed.len));

		record_set_suite(record, SUITE_PASSES, head->passed.len ? counted : "passes on head");
		return 0;
	}
	if (suite_on(suite, SIDE_BASE, &base, err) < 0)
		return -1;
	/* Running out of time is the change's fault only if base was nowhere near it. */
	if (!suite_is_green(base) || (head->timed_out && base->seconds * 4 > head->seconds))
		return explain_red_pair(base, head, record, err);
	return blame_change(referee, change, err);
}
