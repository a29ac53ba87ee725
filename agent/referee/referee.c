#include "agent/referee/referee.h"

#include "agent/referee/combine.h"
#include "agent/referee/fix.h"
#include "agent/referee/gate.h"
#include "util/parallel.h"
#include "util/redact.h"

/* More than there are processors: the sandbox queues them, and no core idles at the end. */
#define FINDINGS_AT_ONCE 16

static const struct {
	enum gate gate;
	enum verdict if_refused;
	gate_function *try;
} gates[] = {
	{GATE_SHAPE, VERDICT_DROPPED, gate_shape},  {GATE_FAILS, VERDICT_DROPPED, gate_fails},
	{GATE_FIXED, VERDICT_DROPPED, gate_fixed},  {GATE_ORIGIN, VERDICT_PRE_EXISTING, gate_origin},
	{GATE_SUITE, VERDICT_DISPUTED, gate_suite},
};

static void log_verdict(struct trail *trail, const struct finding *finding)
{
	cJSON *event = cJSON_CreateObject();

	json_add_text(event, "finding", finding->id);
	json_add_text(event, "title", finding->title);
	json_add_text(event, "verdict", verdict_names[finding->judgement.verdict]);
	json_add_text(event, "gate", gate_names[finding->judgement.gate]);
	json_add_text(event, "reason", finding->judgement.reason);
	trail_log(trail, "verdict", event);
}

static int judge(const struct referee *referee, struct finding *finding, struct error *err)
{
	struct judgement *judgement = &finding->judgement;

	finding_reopen(finding);
	for (size_t i = 0; i < COUNT(gates); i++) {
		observer_progress(referee->observer, "referee, %s: %s", gate_names[gates[i].gate],
				  finding->title);
		switch (gates[i].try(referee, finding, err)) {
		case OUTCOME_PASSED:
			break;
		case OUTCOME_REFUSED:
			judgement->gate = gates[i].gate;
			judgement->verdict = gates[i].if_refused;
			return 0;
		case OUTCOME_UNDECIDED:
			judgement->gate = gates[i].gate;
			return 0;
		case OUTCOME_ERROR:
			replace(&judgement->reason, redact_dup(err->message));
			return -1;
		}
	}
	judgement->verdict = VERDICT_CONFIRMED;
	return 0;
}

struct batch {
	const struct referee *referee;
	struct findings *findings;
};

static bool finding_is_upheld(const struct finding *finding)
{
	return finding->judgement.verdict == VERDICT_CONFIRMED ||
	       finding->judgement.verdict == VERDICT_DISPUTED;
}

static int judge_one(void *context, size_t index, struct error *err)
{
	const struct batch *batch = context;
	struct record *record = batch->referee->record;
	struct finding *finding = &batch->findings->items[index];
	int status = judge(batch->referee, finding, err);
	enum verdict verdict = finding->judgement.verdict;

	if (status == 0)
		log_verdict(batch->referee->trail, finding);
	/* An earlier finding is reported only if this change has it, or if it is open here and not known to
	 * be gone. */
	if (!finding->carried_from || finding_is_upheld(finding) ||
	    (finding->is_open && verdict != VERDICT_DROPPED))
		record_put(record, finding);
	/* A run that is killed later on then still leaves a patch. */
	if (verdict == VERDICT_CONFIRMED)
		record_update(record, combine_unverified);
	return status;
}

int referee_judge_all(const struct referee *referee, struct findings *findings, struct error *err)
{
	return parallel_try(findings->len, FINDINGS_AT_ONCE, judge_one, &(struct batch){referee, findings},
			    err);
}

void referee_reject_unreadable(struct finding *finding, const char *reason)
{
	finding->judgement = (struct judgement){.gate = GATE_SHAPE, .reason = xstrdup(reason)};
}

void referee_take_ruling(struct finding *finding, bool stands, struct span reason)
{
	struct judgement *judgement = &finding->judgement;

	judgement->challenged |= stands;
	if (stands)
		return;
	judgement->verdict = VERDICT_DISPUTED;
	judgement->gate = GATE_CHALLENGE;
	replace(&judgement->reason, span_dup(reason));
}

void referee_accept_unproven(struct finding *finding, struct repo *repo, const struct oid *head)
{
	struct error why_not;

	finding->judgement.verdict = VERDICT_CONFIRMED;
	if (fix_plan(&finding->fix, repo, head, finding->patch, &why_not) == 0 &&
	    fix_emit(finding, &why_not) == 0)
		return;
	edits_release(&finding->fix);
	replace(&finding->patch, NULL);
	finding->judgement.reason = xformat("its fix does not apply: %s", why_not.message);
}
