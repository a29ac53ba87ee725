#include "agent/referee/recheck.h"

#include "agent/lab/test_run.h"
#include "agent/referee/proof.h"
#include "util/parallel.h"

struct batch {
	const struct referee *referee;
	struct findings *proofs;
};

/* A suite has no failure text to look for, and may take longer than a proof. */
static int run_suite_again(const struct referee *referee, struct finding *finding, enum proof_outcome *out,
			   struct error *err)
{
	struct trial trial = {.purpose = "fails",
			      .side = SIDE_HEAD,
			      .command = finding->test_command,
			      .timeout = referee->suites->options.timeout};
	AUTO_SANDBOX_RESULT result = {0};
	AUTO_TEST_REPORT report = {0};

	if (lab_run_tests(referee->lab, &trial, &result, &report, err) < 0)
		return -1;
	evidence_add(&finding->judgement.runs, "fails", "head", result.status, buf_span(&result.output),
		     NULL);
	if (result.timed_out)
		*out = PROOF_TIMED_OUT;
	else
		*out = result.status ? PROOF_SHOWED : PROOF_PASSED;
	return 0;
}

/* A saved set-up command is never run, since set-up has the network. Head's own has just succeeded. */
static int run_again(const struct referee *referee, struct finding *finding, enum proof_outcome *out,
		     struct error *err)
{
	struct proof_run run = {.gate = "fails", .side = SIDE_HEAD, .runs = &finding->judgement.runs};

	*out = PROOF_PASSED;
	if (finding->source == SOURCE_SETUP)
		return 0;
	return finding->source == SOURCE_SUITE ? run_suite_again(referee, finding, out, err)
					       : proof_run(referee, finding, &run, out, err);
}

static void recheck_one(void *context, size_t index)
{
	const struct batch *batch = context;
	struct finding *finding = &batch->proofs->items[index];
	struct judgement *judgement = &finding->judgement;
	struct record *record = batch->referee->record;
	enum proof_outcome outcome;
	struct error err;

	finding_reopen(finding);
	switch (run_again(batch->referee, finding, &outcome, &err) < 0 ? PROOF_NO_ROOM : outcome) {
	case PROOF_NO_ROOM:
		record_fail(record, "the proof of %s could not run: %s", finding->id, err.message);
		break;
	case PROOF_TIMED_OUT:
		record_fail(record, "the proof of %s ran out of time", finding->id);
		break;
	case PROOF_NOT_FOUND:
		record_fail(
			record,
			"the proof of %s names a command that cannot be run here; see --setup and --mount",
			finding->id);
		break;
	case PROOF_PASSED:
		judgement->verdict = VERDICT_DROPPED;
		break;
	case PROOF_FAILED:
	case PROOF_TAMPERED:
		judgement->reason = xstrdup("the proof fails, but not in the way that it did in the review");
		judgement->verdict = VERDICT_CONFIRMED;
		break;
	case PROOF_SHOWED:
		judgement->verdict = VERDICT_CONFIRMED;
		break;
	}
}

void recheck_proofs(const struct referee *referee, struct findings *proofs)
{
	parallel_for(proofs->len, processor_count(), recheck_one, &(struct batch){referee, proofs});
	EACH(finding, proofs) {
		if (finding->judgement.verdict == VERDICT_DROPPED)
			record_close_proof(referee->record, finding->id, true);
		else
			*PUSH(&referee->record->findings) = TAKE(*finding);
	}
}
