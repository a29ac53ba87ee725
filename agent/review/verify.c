#include "agent/review/verify.h"

#include "agent/referee/proof.h"
#include "agent/review/prune.h"
#include "repo/ancestry.h"
#include "util/parallel.h"

struct verification {
	struct session session;
	struct findings proofs;
};

static void verification_release(struct verification *verification)
{
	findings_release(&verification->proofs);
	session_release(&verification->session);
}

/* Base only supplies .assay. The saved one serves if it is in head's history; failing that, head does. */
static void choose_base(const struct request *request, const struct record *saved)
{
	struct settings *settings = request->settings;
	const char *head = settings->head ? settings->head : "HEAD";
	bool inherited = ancestry_contains(request->repo, head, saved->base);

	replace(&settings->base, xstrdup(inherited ? saved->base : head));
}

/* A suite is no proof with a failure text, and may take longer than one. */
static int run_suite_again(struct session *session, struct finding *finding, enum proof_outcome *out,
			   struct error *err)
{
	struct trial trial = {.purpose = "fails",
			      .side = SIDE_HEAD,
			      .command = finding->test_command,
			      .timeout = session->request->settings->test_timeout};
	AUTO_SANDBOX_RESULT result = {0};

	if (lab_run(session->lab, &trial, &result, err) < 0)
		return -1;
	evidence_add(&finding->runs, "fails", "head", result.status, buf_span(&result.output), NULL);
	if (result.timed_out)
		*out = PROOF_TIMED_OUT;
	else
		*out = result.status ? PROOF_SHOWED : PROOF_PASSED;
	return 0;
}

/* Set-up has the network, so only this repository's own command is run, and it has been by now. */
static int run_again(struct session *session, struct finding *finding, enum proof_outcome *out,
		     struct error *err)
{
	struct proof_run run = {.gate = "fails", .side = SIDE_HEAD, .runs = &finding->runs};

	*out = PROOF_PASSED;
	if (finding->source == SOURCE_SETUP)
		return 0;
	return finding->source == SOURCE_SUITE ? run_suite_again(session, finding, out, err)
					       : proof_run(session->lab, finding, &run, out, err);
}

static void try_one(void *context, size_t index)
{
	struct verification *verification = context;
	struct finding *finding = &verification->proofs.items[index];
	struct record *record = verification->session.record;
	enum proof_outcome outcome;
	struct error err;

	if (run_again(&verification->session, finding, &outcome, &err) < 0) {
		record_fail(record, "the proof of %s could not run: %s", finding->id, err.message);
	} else if (outcome == PROOF_TIMED_OUT) {
		record_fail(record, "the proof of %s ran out of time", finding->id);
	} else if (outcome == PROOF_NOT_FOUND) {
		record_fail(
			record,
			"the proof of %s names a command that cannot be run here; see --setup and --mount",
			finding->id);
	} else if (outcome == PROOF_PASSED) {
		finding->verdict = VERDICT_DROPPED; /* which try_all counts as fixed */
	} else {
		finding->verdict = VERDICT_CONFIRMED;
		if (outcome != PROOF_SHOWED)
			finding->reason =
				xstrdup("the proof fails, but not in the way that it did in the review");
	}
}

static void try_all(struct verification *verification, const struct record *saved)
{
	struct session *session = &verification->session;
	struct record *record = session->record;
	struct error err;

	if (saved->setup && !streq(saved->setup, record->setup))
		observer_notice(
			&session->observer,
			"the review had another set-up, which is not run unless you give it to --setup: %s",
			saved->setup);
	observer_progress(&session->observer, "running %zu saved proof%s", verification->proofs.len,
			  plural(verification->proofs.len));
	if (lab_ready(session->lab, SIDE_HEAD, &err) < 0) {
		record_fail(record, "%s", err.message);
		return;
	}
	parallel_for(verification->proofs.len, processor_count(), try_one, verification);
	EACH(finding, &verification->proofs) {
		if (finding->verdict == VERDICT_DROPPED)
			strvec_push(&record->fixed, finding->id);
		else
			*PUSH(&record->findings) = TAKE(*finding);
	}
}

int verify_run(const struct request *request, const struct record *saved, const struct finding *only,
	       struct record *out, struct error *err)
{
	AUTO(verification_release) struct verification verification = {0};

	if (streq(saved->kind, "check"))
		return error_set(err, ERROR_INPUT, "a check saves no proof; run `assay check` again");
	EACH(finding, &saved->findings) {
		if (only ? finding != only : finding->verdict != VERDICT_CONFIRMED)
			continue;
		*PUSH(&verification.proofs) = finding_copy(finding);
		finding_reopen(&verification.proofs.items[verification.proofs.len - 1]);
	}
	choose_base(request, saved);
	if (session_open(&verification.session, request, out, err) < 0 ||
	    session_begin(&verification.session, "verify", err) < 0)
		return -1;
	replace(&out->base_reason, xstrdup("for its .assay alone"));
	if (verification.proofs.len)
		try_all(&verification, saved);
	else
		observer_notice(&verification.session.observer,
				"run %s has no confirmed finding, so no proof was run", saved->id);
	session_finish(&verification.session);
	if (!request->no_store)
		prune_runs(request->repo);
	return 0;
}
