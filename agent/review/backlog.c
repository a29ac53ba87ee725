#include "agent/review/backlog.h"

#include "agent/referee/combine.h"
#include "agent/referee/referee.h"
#include "agent/referee/shape.h"
#include "util/parallel.h"

void backlog_release(struct backlog *backlog)
{
	findings_release(&backlog->open);
	findings_release(&backlog->settled);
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
		history_carry(&backlog->open, &backlog->settled, backlog->history, backlog->session->record);
	if (request->candidates)
		EACH(finding, request->candidates)
			submit(backlog, finding);
}

static void withdraw(struct findings *findings, const char *id)
{
	struct finding *finding = findings_find(findings, id);

	if (finding)
		findings_remove(findings, finding);
}

/* A stored finding has its patch, but not the edits that it comes to. */
static bool restore(struct finding *finding, struct lab *lab, bool same_settings)
{
	if (finding->gate == GATE_CHALLENGE)
		return true;
	if (!same_settings || finding->verdict == VERDICT_UNJUDGED || finding->verdict == VERDICT_DISMISSED)
		return false;
	return !finding_patch(finding) || shape_check_fix(finding, lab, &(struct error){0}) == 0;
}

void backlog_resume(struct backlog *backlog, const struct record *interrupted, bool same_settings)
{
	struct session *session = backlog->session;

	EACH(stored, &interrupted->findings) {
		AUTO_FINDING finding = finding_copy(stored);

		if (finding.source != SOURCE_MODEL)
			continue;
		if (restore(&finding, session->lab, same_settings)) {
			withdraw(&backlog->open, finding.id);
			withdraw(&backlog->settled, finding.id);
			record_put(session->record, &finding);
			*PUSH(&backlog->known) = TAKE(finding);
		} else if (!findings_find(&backlog->open, finding.id) &&
			   !findings_find(&backlog->settled, finding.id)) {
			finding_reopen(&finding);
			submit(backlog, &finding);
		}
	}
	combine_for_now(session->record);
}

/* For a proof that was open on this branch, and that the referee has not confirmed again. */
static void account_for_proof(const struct backlog *backlog, struct finding *finding)
{
	struct session *session = backlog->session;

	if (finding->verdict == VERDICT_PRE_EXISTING && session->request->base_is_pushed) {
		finding->verdict = VERDICT_CONFIRMED;
		finding->gate = GATE_NONE;
		replace(&finding->reason,
			xstrdup("it has been pushed before, but is neither fixed nor dismissed"));
		record_put(session->record, finding);
	} else if (finding->verdict == VERDICT_DROPPED && finding->runs.len == 1 &&
		   !finding->runs.items->status) {
		LOCKED(&session->record->mutex);

		strvec_push(&session->record->fixed, finding->id);
	} else if (finding->verdict == VERDICT_DROPPED) {
		AUTO_FREE char *notice = xformat(
			"the saved proof of %s neither passes nor shows its bug any more, so it does not block",
			finding->id);

		if (!history_has_noticed(backlog->history, notice))
			observer_notice(&session->observer, "%s", notice);
	}
}

static int judge(const struct backlog *backlog, struct findings *carried, struct error *err)
{
	struct session *session = backlog->session;
	int status = referee_judge_all(&session->suite, carried, session->record, err);

	EACH(finding, carried)
		if (finding->carried_from &&
		    history_is_open(backlog->history, finding->id, session->record->branch))
			account_for_proof(backlog, finding);
	return status;
}

int backlog_judge_open(struct backlog *backlog, struct error *err)
{
	int status = judge(backlog, &backlog->open, err);

	EACH(finding, &backlog->open) {
		if (finding->carried_from && finding->gate)
			continue;
		struct finding *known = PUSH(&backlog->known);

		*known = finding_copy(finding);
		if (findings_find(&backlog->history->dismissals, finding->id))
			known->verdict = VERDICT_DISMISSED;
	}
	return status;
}

int backlog_judge_settled(struct backlog *backlog, struct error *err)
{
	return judge(backlog, &backlog->settled, err);
}
