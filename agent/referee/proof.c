#include "agent/referee/proof.h"

#include "agent/lab/meter.h"
#include "util/redact.h"
#include "util/text.h"

#define PROOF_SECONDS 180

/* The model quotes output as it was shown it: redacted, as UTF-8, and perhaps with other line endings. */
static bool shows(const struct sandbox_result *result, const char *failure_text)
{
	AUTO_FREE char *redacted = redact_dup(failure_text);
	struct span text = span_of(failure_text);
	AUTO_BUF output = {0};

	for (struct span rest = buf_span(&result->output), line; span_next_line(&rest, &line);) {
		text_repair(&output, line);
		buf_putc(&output, '\n');
	}
	if (span_has(buf_span(&output), text) || span_has(buf_span(&output), span_of(redacted)) ||
	    span_has(buf_span(&result->output), text))
		return true;
	/* A crash may print nothing at all. Only the whole number counts: status 139 is not status 1. */
	buf_printf(&output, "exit status %d", result->status);
	AUTO_FREE char *ending = span_dup(span_trim_end(text));

	return *ending && span_ends(buf_span(&output), ending);
}

static enum proof_outcome outcome_of(const struct sandbox_result *result, const char *failure_text)
{
	if (result->timed_out)
		return PROOF_TIMED_OUT;
	if (result->status == 0)
		return PROOF_PASSED;
	if (status_is_unrunnable(result->status))
		return PROOF_NOT_FOUND;
	if (result->touched)
		return PROOF_TAMPERED;
	return shows(result, failure_text) ? PROOF_SHOWED : PROOF_FAILED;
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
	*out = outcome_of(&result, finding->failure_text);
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

	if (proof_run(referee, finding, &run, &outcome, err) < 0)
		return -1;
	*out = outcome == PROOF_PASSED;
	return 0;
}
