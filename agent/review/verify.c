#include "agent/review/verify.h"

#include "agent/referee/recheck.h"
#include "agent/review/history.h"
#include "agent/review/prune.h"
#include "agent/review/shared.h"
#include "repo/ancestry.h"

/* Base only supplies .assay. The saved one serves if it is in head's history; failing that, head does. */
static void choose_base(const struct request *request, const struct record *saved)
{
	struct settings *settings = request->settings;
	const char *head = settings->head ? settings->head : "HEAD";
	bool inherited = ancestry_contains(request->repo, head, saved->base);

	replace(&settings->base, xstrdup(inherited ? saved->base : head));
}

static void try_all(struct session *session, struct findings *proofs, const struct record *saved)
{
	struct record *record = session->record;
	struct error err;

	if (saved->setup && !streq(saved->setup, record->setup))
		observer_notice(
			&session->observer,
			"the review had another set-up, which is not run unless you give it to --setup: %s",
			saved->setup);
	observer_progress(&session->observer, "running %zu saved proof%s", proofs->len, plural(proofs->len));
	if (lab_ready(session->lab, SIDE_HEAD, &err) < 0)
		record_fail(record, "%s", err.message);
	else
		recheck_proofs(&session->referee, proofs);
}

int verify_run(const struct request *request, const struct record *saved, const struct finding *only,
	       struct record *out, struct error *err)
{
	AUTO_SESSION session = {0};
	AUTO_FINDINGS proofs = {0};

	if (saved->kind == RUN_CHECK)
		return error_set(err, ERROR_INPUT, "a check saves no proof; run `assay check` again");
	EACH(finding, &saved->findings)
		if (only ? finding == only : finding_verdict(finding) == VERDICT_CONFIRMED)
			*PUSH(&proofs) = finding_copy(finding);
	EACH(finding, &proofs)
		strvec_push(&session.paths, finding->path);
	choose_base(request, saved);
	if (session_open(&session, request, out, err) < 0 || session_begin(&session, RUN_VERIFY, err) < 0)
		return -1;
	if (request->with_open_proofs) {
		AUTO_HISTORY history = {0};

		history_load(&history, request->repo, NULL);
		shared_load(&history.dismissals, &session);
		history_add_open(&proofs, &history, out->branch, &session.observer);
	}
	replace(&out->base_reason, xstrdup("for its .assay alone"));
	if (proofs.len)
		try_all(&session, &proofs, saved);
	else
		observer_notice(&session.observer, "run %s has no confirmed finding, so no proof was run",
				saved->id);
	session_finish(&session);
	if (!request->no_store)
		prune_runs(request->repo);
	return 0;
}
