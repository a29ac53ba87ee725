#include "agent/review/backlog.h"

#include "agent/referee/combine.h"
#include "agent/referee/fix.h"
#include "agent/referee/referee.h"

void backlog_release(struct backlog *backlog)
{
	findings_release(&backlog->open);
	findings_release(&backlog->others);
	findings_release(&backlog->known);
}

/* Into the record at once, so that it is there for --resume if this review is killed. */
static void submit(struct backlog *backlog, const struct finding *finding)
{
	*PUSH(&backlog->open) = finding_copy(finding);
	if (!finding->carried_from)
		record_put(backlog->session->record, finding);
}

void backlog_gather(struct backlog *backlog)
{
	const struct request *request = backlog->session->request;

	/* A replay comes out the same whatever has been reviewed here before. */
	if (!request->settings->replay)
		history_carry(&backlog->open, &backlog->others, backlog->history, backlog->session->record);
	if (request->candidates)
		EACH(finding, request->candidates)
			submit(backlog, finding);
}

void backlog_retry_dropped(struct backlog *backlog, const struct record *earlier)
{
	EACH(stored, &earlier->findings) {
		if (stored->judgement.verdict != VERDICT_DROPPED || stored->judgement.gate == GATE_SHAPE ||
		    findings_find(&backlog->open, stored->id))
			continue;
		AUTO_FINDING finding = finding_copy(stored);

		finding_reopen(&finding);
		submit(backlog, &finding);
	}
}

static void withdraw(struct findings *findings, const char *id)
{
	struct finding *finding = findings_find(findings, id);

	if (finding)
		findings_remove(findings, finding);
}

/* A stored finding has its patch, but not the edits that it comes to. */
static bool restore(struct finding *finding, const struct session *session, bool same_settings)
{
	if (finding->judgement.gate == GATE_CHALLENGE)
		return true;
	if (!same_settings || finding_verdict(finding) == VERDICT_UNJUDGED ||
	    finding_verdict(finding) == VERDICT_DISMISSED || finding->judgement.testing != FIX_TESTED)
		return false;
	return !finding_patch(finding) ||
	       fix_plan(&finding->fix, session->request->repo, &session->range.tree[SIDE_HEAD],
			finding->patch, &(struct error){0}) == 0;
}

void backlog_resume(struct backlog *backlog, const struct record *interrupted, bool same_settings)
{
	struct session *session = backlog->session;

	EACH(stored, &interrupted->findings) {
		AUTO_FINDING finding = finding_copy(stored);

		if (finding.source != SOURCE_MODEL || finding_is_unreadable(&finding))
			continue;
		if (restore(&finding, session, same_settings)) {
			withdraw(&backlog->open, finding.id);
			withdraw(&backlog->others, finding.id);
			record_put(session->record, &finding);
			*PUSH(&backlog->known) = TAKE(finding);
		} else if (!findings_find(&backlog->open, finding.id) &&
			   !findings_find(&backlog->others, finding.id)) {
			finding_reopen(&finding);
			submit(backlog, &finding);
		}
	}
	record_update(session->record, combine_unverified);
}

/* Whether the referee dropped a carried finding because its proof passes on head. */
static bool proof_passes(const struct finding *finding)
{
	const struct evidence *runs = &finding->judgement.runs;

	return runs->len == 1 && !runs->items->status;
}

/* For a proof that was open on this branch, and that the referee has now dropped. */
static void close_proof(const struct backlog *backlog, const struct finding *finding)
{
	struct session *session = backlog->session;

	record_close_proof(session->record, finding->id, proof_passes(finding));
	if (!proof_passes(finding) &&
	    !ledger_find(&backlog->history->ledger, session->record->branch, finding->id)->unclear)
		observer_notice(
			&session->observer,
			"the saved proof of %s neither passes nor shows its bug any more, so it does not block",
			finding->id);
}

static int judge(const struct backlog *backlog, struct findings *carried, struct error *err)
{
	const struct record *record = backlog->session->record;

	EACH(finding, carried) {
		finding->is_open = finding->carried_from &&
				   ledger_is_open(&backlog->history->ledger, record->branch, finding->id);
		finding->base_is_own = finding->is_open && session_base_is_own(backlog->session);
	}
	int status = referee_judge_all(&backlog->session->referee, carried, err);

	EACH(finding, carried)
		if (finding->judgement.verdict == VERDICT_DROPPED && finding->is_open)
			close_proof(backlog, finding);
	return status;
}

int backlog_judge_open(struct backlog *backlog, struct error *err)
{
	int status = judge(backlog, &backlog->open, err);

	EACH(finding, &backlog->open) {
		bool is_unclear = finding->is_open && finding->judgement.verdict == VERDICT_DROPPED &&
				  !proof_passes(finding);

		if (finding->carried_from && finding->judgement.gate && !is_unclear)
			continue;
		const struct finding *dismissal = findings_find(&backlog->history->dismissals, finding->id);
		struct finding *known = PUSH(&backlog->known);

		*known = finding_copy(finding);
		if (dismissal)
			finding_dismiss(known, &dismissal->dismissal);
	}
	return status;
}

int backlog_judge_others(struct backlog *backlog, struct error *err)
{
	return judge(backlog, &backlog->others, err);
}
