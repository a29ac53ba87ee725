#include "agent/referee/proof.h"

#include "agent/lab/meter.h"
#include "agent/referee/failure_text.h"
#include "agent/referee/fix_tests.h"

#define PROOF_SECONDS 180

static enum proof_outcome outcome_of(const struct sandbox_result *result, const struct finding *finding)
{
	if (result->timed_out)
		return PROOF_TIMED_OUT;
	if (result->status == 0)
		return PROOF_PASSED;
	if (status_is_unrunnable(result->status))
		return PROOF_NOT_FOUND;
	if (result->touched)
		return PROOF_TAMPERED;
	return failure_text_is_shown(finding, buf_span(&result->output), result->status) ? PROOF_SHOWED
											 : PROOF_FAILED;
}

int proof_run(const struct referee *referee, const struct finding *finding, const struct proof_run *run,
	      enum proof_outcome *out, struct error *err)
{
	AUTO_EDITS edits = {0};
	AUTO_STRVEC watched = {0};
	AUTO_SANDBOX_RESULT result = {0};

	if (run->edits)
		edits_add_all(&edits, run->edits);
	edits_add_all(&edits, &finding->proof);
	if (run->side == SIDE_HEAD && !run->with_fix)
		EACH(edit, &finding->fix)
			strvec_push(&watched, edit->path);
	struct trial trial = {.purpose = run->gate,
			      .side = run->side,
			      .with_fix = run->with_fix,
			      .command = finding->test_command,
			      .edits = &edits,
			      .decoy = run->decoy,
			      .proof = &finding->proof,
			      .watched = strvec_strings(&watched),
			      .runs_once = !run->is_repeated,
			      .meter = run->meter,
			      .halt = run->halt,
			      .timeout = fmin(PROOF_SECONDS, referee->suites->options.timeout)};

	*out = PROOF_NO_ROOM;
	if (meter_run(referee->lab, &trial, &result, err) < 0)
		return err->kind == ERROR_INPUT ? 0 : -1;
	*out = outcome_of(&result, finding);
	if (!run->runs)
		return 0;
	evidence_add(run->runs, run->gate, trial_tree(&trial), result.status, buf_span(&result.output),
		     finding->failure_text);
	run->runs->items[run->runs->len - 1].denials = result.denials;
	return 0;
}

int proof_passes_with(const struct referee *referee, const struct finding *finding, const struct edits *fix,
		      bool *out, struct error *err)
{
	struct proof_run run = {.gate = "cross-check", .side = SIDE_HEAD, .edits = fix, .with_fix = true};
	enum proof_outcome outcome;

	if (proof_facts_recall(out, fix_tests_facts(referee->fix_tests), finding, fix))
		return 0;
	if (proof_run(referee, finding, &run, &outcome, err) < 0)
		return -1;
	*out = outcome == PROOF_PASSED;
	proof_facts_remember(fix_tests_facts(referee->fix_tests), finding, fix, *out);
	return 0;
}
