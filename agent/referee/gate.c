#include "agent/referee/gate.h"

#include "agent/referee/failure_text.h"
#include "agent/referee/fix.h"
#include "agent/referee/renames.h"
#include "util/redact.h"

#define TOO_SLOW_WITH_FIX "with the fix, the proof ran into the referee's time limit; make it quicker"

enum gate_outcome gate_refuse(struct finding *finding, const char *format, ...)
{
	AUTO_BUF reason = {0};

	BUF_ADD_FORMATTED(&reason, format);
	replace(&finding->judgement.reason, redact_dup(buf_text(&reason)));
	return OUTCOME_REFUSED;
}

static enum gate_outcome leave_undecided(struct finding *finding, const char *reason)
{
	gate_refuse(finding, "%s", reason);
	return OUTCOME_UNDECIDED;
}

enum gate_outcome gate_excuse_old_fix(struct finding *finding, enum gate_outcome outcome)
{
	if (outcome != OUTCOME_REFUSED || !finding->carried_from || finding->judgement.failure_moved)
		return outcome;
	edits_release(&finding->fix);
	replace(&finding->judgement.reason,
		xstrdup("its earlier fix no longer works here, so it has no patch"));
	return OUTCOME_PASSED;
}

static const struct command_run *last_run(const struct finding *finding)
{
	return &finding->judgement.runs.items[finding->judgement.runs.len - 1];
}

static bool last_run_shows_failure(const struct finding *finding)
{
	return failure_text_is_shown(finding, span_of(last_run(finding)->output), last_run(finding)->status);
}

/* Judges the first run on head. */
static enum gate_outcome judge_failure(struct finding *finding, enum proof_outcome outcome,
				       const struct error *err)
{
	switch (outcome) {
	case PROOF_SHOWED:
		break;
	case PROOF_PASSED:
		finding->judgement.unfounded = !last_run_shows_failure(finding);
		return gate_refuse(finding,
				   "the proof passes on head; it must exit non-zero while the bug is there");
	case PROOF_FAILED:
		/*
		 * A line number in the text may have moved. It is the same bug if the same fix still mends
		 * it.
		 */
		finding->judgement.failure_moved = finding->carried_from && finding->fix.len;
		if (finding->judgement.failure_moved)
			break;
		return gate_refuse(
			finding,
			"the proof fails on head without showing failure_text; copy a literal from its output");
	case PROOF_NOT_FOUND:
		return gate_refuse(finding,
				   "the proof's command was not found or could not be run (exit 126 or 127)");
	case PROOF_TIMED_OUT:
		return leave_undecided(
			finding,
			"the proof ran into the referee's time limit; to show a hang, end it yourself, as with "
			"`timeout 5 COMMAND` and the failure_text \"exit status 124\"");
	case PROOF_TAMPERED:
		return gate_refuse(
			finding,
			"the proof wrote to a file that the fix touches; it must leave the project's files alone");
	case PROOF_NO_ROOM:
		return gate_refuse(finding, "%s", err->message);
	}
	return OUTCOME_PASSED;
}

/* Most carried proofs have been fixed since, so their other runs wait for the first on head. */
static int run_first(struct finding *finding, struct proof_series *series, enum proof_outcome *out,
		     struct error *err)
{
	if (!finding->carried_from)
		proof_series_run_ahead(series);
	return proof_series_next(series, GATE_FAILS, &finding->judgement.runs, out, err);
}

/*
 * A model that foresaw the wrong value may not have foreseen how it is printed. The finding then takes the
 * true spelling and starts again, so that every run is still held to one exact text.
 */
static bool respell_failure(struct finding *finding, struct proof_series *series)
{
	char *spelling = failure_text_respell(finding, span_of(last_run(finding)->output));

	if (!spelling)
		return false;
	replace(&finding->failure_text, spelling);
	evidence_release(&finding->judgement.runs);
	proof_series_begin(series, finding);
	return true;
}

enum gate_outcome gate_fails(const struct referee *referee, struct finding *finding,
			     struct proof_series *series, struct error *err)
{
	struct evidence *runs = &finding->judgement.runs;
	enum proof_outcome outcome;

	(void)referee;
	if (run_first(finding, series, &outcome, err) < 0)
		return OUTCOME_ERROR;
	if (outcome == PROOF_FAILED && !finding->carried_from && respell_failure(finding, series) &&
	    run_first(finding, series, &outcome, err) < 0)
		return OUTCOME_ERROR;
	enum gate_outcome first = judge_failure(finding, outcome, err);
	enum proof_outcome expected = outcome;

	if (first != OUTCOME_PASSED)
		return first;
	if (finding->carried_from)
		proof_series_run_ahead(series);
	if (proof_series_next(series, GATE_FAILS, runs, &outcome, err) < 0)
		return OUTCOME_ERROR;
	if (outcome == PROOF_TIMED_OUT)
		return judge_failure(finding, outcome, err);
	if (outcome != expected)
		return gate_refuse(
			finding,
			"the proof did not fail the same way a second time, when the fix's lines were in the "
			"source as comments; it must be deterministic (failure_text too), "
			"and test behaviour, not source text: run no linter");
	return OUTCOME_PASSED;
}

static enum gate_outcome try_fix(struct finding *finding, struct proof_series *series, struct error *err)
{
	struct evidence *runs = &finding->judgement.runs;
	enum proof_outcome outcome;

	if (proof_series_next(series, GATE_FIXED, runs, &outcome, err) < 0)
		return OUTCOME_ERROR;
	if (outcome == PROOF_NO_ROOM)
		return gate_refuse(finding, "%s", err->message);
	if (outcome == PROOF_TIMED_OUT)
		return leave_undecided(finding, TOO_SLOW_WITH_FIX);
	if (outcome != PROOF_PASSED)
		return gate_refuse(
			finding,
			"the proof still fails with the fix; it must exit 0 with this fix alone, so it may "
			"not depend on another bug being fixed");
	if (failure_text_is_in_proof(finding) && last_run_shows_failure(finding))
		return gate_refuse(
			finding,
			"the proof prints failure_text with the fix too; quote what only the bug makes appear, "
			"such as a label and the wrong value together");
	if (proof_series_next(series, GATE_FIXED, runs, &outcome, err) < 0)
		return OUTCOME_ERROR;
	if (outcome == PROOF_TIMED_OUT)
		return leave_undecided(finding, TOO_SLOW_WITH_FIX);
	if (outcome != PROOF_PASSED)
		return gate_refuse(
			finding,
			"the proof did not pass a second time, when the removed lines were in the source as "
			"comments; it must be deterministic, "
			"and test behaviour, not source text: run no linter");
	return fix_emit(finding, err) < 0 ? gate_refuse(finding, "%s", err->message) : OUTCOME_PASSED;
}

enum gate_outcome gate_fixed(const struct referee *referee, struct finding *finding,
			     struct proof_series *series, struct error *err)
{
	(void)referee;
	return finding->fix.len ? gate_excuse_old_fix(finding, try_fix(finding, series, err))
				: OUTCOME_PASSED;
}

/*
 * An old race may let base pass once, so a pass is tried again. That run is evidence only if it fails alike.
 */
static int run_on_base(struct proof_series *series, struct finding *finding, enum proof_outcome *out,
		       struct error *err)
{
	AUTO_EVIDENCE again = {0};
	enum proof_outcome second = PROOF_PASSED;

	if (proof_series_next(series, GATE_ORIGIN, &finding->judgement.runs, out, err) < 0)
		return -1;
	if (*out != PROOF_PASSED && *out != PROOF_SHOWED && *out != PROOF_TIMED_OUT)
		return renames_try_base(series->referee, finding, out, err);
	if (*out == PROOF_PASSED && proof_series_next(series, GATE_ORIGIN, &again, &second, err) < 0)
		return -1;
	if (second == PROOF_SHOWED) {
		evidence_add_all(&finding->judgement.runs, &again);
		*out = second;
	}
	return 0;
}

/* What the sandbox denied the failing run on head, and no run of the proof on other code. */
static unsigned denied_to_head_alone(const struct evidence *runs)
{
	unsigned denials = runs->items->denials;

	EACH(run, runs)
		if (!streq(run->tree, "head"))
			denials &= ~run->denials;
	return denials;
}

enum gate_outcome gate_origin(const struct referee *referee, struct finding *finding,
			      struct proof_series *series, struct error *err)
{
	struct judgement *judgement = &finding->judgement;
	enum proof_outcome outcome;

	if (run_on_base(series, finding, &outcome, err) < 0)
		return OUTCOME_ERROR;
	switch (outcome) {
	case PROOF_PASSED:
		judgement->origin = ORIGIN_REGRESSION;
		break;
	case PROOF_SHOWED:
		if (!finding->base_is_own)
			return gate_refuse(
				finding,
				"base fails with the same failure_text, so this change did not cause it");
		replace(&judgement->reason,
			xstrdup(referee->range->uncommitted
					? "it has been committed before, but is neither fixed nor dismissed"
					: "it has been pushed before, but is neither fixed nor dismissed"));
		break;
	case PROOF_TIMED_OUT:
		if (!finding->is_open)
			return leave_undecided(
				finding,
				"on base the proof ran into the referee's time limit, so the bug may be old; make it quicker there");
		break;
	case PROOF_FAILED:
	case PROOF_NOT_FOUND:
	case PROOF_TAMPERED:
	case PROOF_NO_ROOM:
		if (judgement->failure_moved && !finding->is_open)
			return gate_refuse(
				finding,
				"base fails too, and its failure_text no longer tells the two apart");
		judgement->origin = ORIGIN_NEW_CODE;
		break;
	}
	unsigned denials = denied_to_head_alone(&judgement->runs);

	if (!denials || finding->carried_from)
		return OUTCOME_PASSED;
	AUTO_FREE char *reason = xformat(
		"the proof may fail on head only because the sandbox %s; supply or stub what the code asks for",
		sandbox_denial_words(denials));

	return leave_undecided(finding, reason);
}

/*
 * What the change needs and the sandbox lacks, unless a green suite shows that the project runs without it.
 */
static const char *find_lack(const struct referee *referee)
{
	EACH(project, lab_in_use(referee->lab)) {
		const char *lack = lab_newly_lacks(referee->lab, *project);
		const struct suite_result *head;

		EACH(suite, &referee->suites->in_use)
			if (lack && (*suite)->project == *project &&
			    suite_on(*suite, SIDE_HEAD, &head, &(struct error){0}) == 0 &&
			    suite_is_green(head))
				lack = NULL;
		if (lack)
			return lack;
	}
	return NULL;
}

enum gate_outcome gate_suite(const struct referee *referee, struct finding *finding,
			     struct proof_series *series, struct error *err)
{
	const char *lack = finding->carried_from ? NULL : find_lack(referee);

	(void)series;
	(void)err;
	if (lack) {
		AUTO_FREE char *reason = xformat(
			"the proof may fail on head only for want of what the change now needs: %s", lack);

		return leave_undecided(finding, reason);
	}
	if (finding->fix.len) {
		finding->judgement.testing = FIX_BEING_TESTED;
		fix_tests_start(referee->fix_tests, finding);
	}
	finding->judgement.in_suite = proof_facts_membership(fix_tests_facts(referee->fix_tests), finding);
	return OUTCOME_PASSED;
}

void gate_take_suite_ruling(const struct referee *referee, struct finding *finding,
			    const struct suite_ruling *ruling)
{
	struct judgement *judgement = &finding->judgement;

	judgement->testing = FIX_TESTED;
	judgement->in_suite = proof_facts_membership(fix_tests_facts(referee->fix_tests), finding);
	evidence_add_all(&judgement->runs, &ruling->runs);
	if (ruling->broken) {
		gate_refuse(finding, "%s; either the change is meant, or the fix must keep that working",
			    ruling->broken);
		judgement->verdict = VERDICT_DISPUTED;
		judgement->gate = GATE_SUITE;
		return;
	}
	if (!ruling->checked)
		observer_notice(referee->observer, "fixes were not checked against a suite: %s",
				referee->suites->command ? "it fails on head, and names no test that passes"
							 : "there is none");
	judgement->mends_suite = ruling->mended;
}

void gate_do_without_suite(struct finding *finding)
{
	struct judgement *judgement = &finding->judgement;

	if (finding_is_provisional(finding)) {
		leave_undecided(finding, "its proof holds, but the tests did not finish with its fix, and no "
					 "challenge upheld it");
		judgement->verdict = VERDICT_UNJUDGED;
		judgement->gate = GATE_SUITE;
	}
	judgement->testing = FIX_UNTESTED;
}
