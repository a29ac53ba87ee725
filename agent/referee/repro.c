#include "agent/referee/repro.h"

#include "agent/referee/regression.h"
#include "project/file_kind.h"
#include "util/redact.h"

struct check {
	const struct referee *referee;
	const char *repro;
};

/* The first thing that does not hold is the finding, with all the runs so far as its evidence. */
static int report_failure(struct check *check, enum gate gate, const char *title, const char *explanation)
{
	struct record *record = check->referee->record;
	AUTO_FINDING finding = {
		.source = SOURCE_CHECK,
		.severity = SEVERITY_HIGH,
		.title = xstrdup(title),
		.path = xstrdup(check->referee->change->files.len
					? check->referee->change->files.items[0].path
					: "."),
		.line = 1,
		.explanation = xstrdup(explanation),
		.test_command =
			redact_dup(gate == GATE_SUITE ? check->referee->suites->command : check->repro),
		.judgement = {.verdict = VERDICT_CONFIRMED, .runs = TAKE(record->runs)},
	};

	finding_name(&finding, STRINGS("check", title, finding.test_command, record->head));
	record_put(record, &finding);
	return 0;
}

/* A repro that is a new test would fail on base merely for being absent, so base gets head's tests. */
static void gather_tests(struct edits *out, const struct check *check)
{
	EACH(file, &check->referee->change->files) {
		AUTO_CONTENT content = {0};

		if (path_is_test(file->path) &&
		    repo_read(check->referee->repo, &content, &check->referee->range->tree[SIDE_HEAD],
			      file->path, &(struct error){0}) == 0 &&
		    content.exists)
			*PUSH(out) = (struct edit){.path = xstrdup(file->path), .after = TAKE(content)};
	}
}

/* Twice, if the first run goes as hoped, so that luck proves nothing. A hang counts as failing. */
static int run_repro(struct check *check, enum side side, int *status, struct error *err)
{
	const struct referee *referee = check->referee;
	AUTO_EDITS tests = {0};
	struct trial trial = {.purpose = "repro",
			      .side = side,
			      .command = check->repro,
			      .edits = &tests,
			      .timeout = referee->suites->options.timeout};

	if (side == SIDE_BASE)
		gather_tests(&tests, check);
	observer_progress(referee->observer, "running the repro on %s", side_name(side));
	for (int attempt = 0; attempt < 2; attempt++) {
		AUTO_SANDBOX_RESULT result = {0};

		if (lab_run(referee->lab, &trial, &result, err) < 0)
			return -1;
		*status = result.timed_out ? STATUS_TIMED_OUT : result.status;
		evidence_add(&referee->record->runs, "repro", side_name(side), *status,
			     buf_span(&result.output), NULL);
		bool as_hoped = side == SIDE_BASE ? *status != 0 : *status == 0;

		if (!as_hoped)
			break;
	}
	return 0;
}

static int check_suite(struct check *check, struct error *err)
{
	const struct referee *referee = check->referee;
	struct record *record = referee->record;
	AUTO_BUF names = {0};

	if (!referee->suites->command) {
		observer_notice(referee->observer,
				"no test suite was found, so none was checked; see --test");
		return 0;
	}
	if (regression_look(referee, err) < 0)
		return -1;
	regression_give_up(referee);
	if (record->suite_state != SUITE_FAILS_ON_BOTH || !record->newly_failing.len)
		return 0;
	suite_list_tests(&names, &record->newly_failing);
	AUTO_FREE char *explanation = xformat("These pass on base, and not on head: %s.", buf_text(&names));

	return report_failure(check, GATE_SUITE, "The change breaks tests", explanation);
}

int repro_judge(const struct referee *referee, const char *repro, struct error *err)
{
	struct check *check = &(struct check){referee, repro};
	int status;

	if (run_repro(check, SIDE_BASE, &status, err) < 0)
		return -1;
	if (status == 0)
		return report_failure(check, GATE_FAILS, "The repro passes on base",
				      "It does not show the bug, so it cannot show a fix.");
	if (status_is_unrunnable(status))
		return report_failure(
			check, GATE_FAILS, "The repro cannot be run on base",
			"A command that is not found shows no bug. Base gets head's changed test files, and nothing else of it.");
	if (run_repro(check, SIDE_HEAD, &status, err) < 0)
		return -1;
	if (status != 0)
		return report_failure(check, GATE_FIXED, "The repro still fails on head",
				      "The change does not fix what it shows.");
	return check_suite(check, err);
}
