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

/* Selects a fix's tests while its proof runs. */
struct preparation {
	struct fix_tests *tests;
	struct edits fix;
	struct task task;
};

static void prepare(void *context)
{
	struct preparation *preparation = context;

	fix_tests_prepare(preparation->tests, &preparation->fix);
}

static void preparation_release(struct preparation *preparation)
{
	if (preparation->fix.len)
		task_wait(&preparation->task);
	edits_release(&preparation->fix);
}

static int judge(const struct referee *referee, struct finding *finding, struct error *err)
{
	struct judgement *judgement = &finding->judgement;
	AUTO(preparation_release) struct preparation preparation = {referee->fix_tests};
	AUTO_PROOF_SERIES series = {referee};

	finding_reopen(finding);
	for (size_t i = 0; i < COUNT(gates); i++) {
		observer_progress(referee->observer, "referee, %s: %s", gate_names[gates[i].gate],
				  finding->title);
		if (gates[i].gate == GATE_FAILS && finding->fix.len && !finding->carried_from) {
			edits_add_all(&preparation.fix, &finding->fix);
			task_start(&preparation.task, prepare, &preparation);
		}
		switch (gates[i].try(referee, finding, &series, err)) {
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

static int judge_one(void *context, size_t index, struct error *err)
{
	const struct batch *batch = context;
	struct record *record = batch->referee->record;
	struct finding *finding = &batch->findings->items[index];
	int status = judge(batch->referee, finding, err);
	enum verdict verdict = finding->judgement.verdict;

	if (status == 0 && !finding_awaits_tests(finding))
		log_verdict(batch->referee->trail, finding);
	/*
	 * An earlier finding is reported only if this change has it, or if it is open here and not known to
	 * be gone.
	 */
	if (!finding->carried_from || verdict == VERDICT_CONFIRMED ||
	    (finding->is_open && verdict != VERDICT_DROPPED))
		record_put(record, finding);
	return status;
}

int referee_judge_all(const struct referee *referee, struct findings *findings, struct error *err)
{
	if (!findings->len)
		return 0;
	fix_tests_expect(referee->fix_tests);
	int status = parallel_try(findings->len, FINDINGS_AT_ONCE, judge_one,
				  &(struct batch){referee, findings}, err);

	fix_tests_expect_no_more(referee->fix_tests);
	return status;
}

static void enter_verdict(const struct referee *referee, const struct finding *finding)
{
	log_verdict(referee->trail, finding);
	record_revise(referee->record, finding);
	/* A run that is killed later on then still leaves a patch. */
	record_update(referee->record, combine_unverified);
}

/* Returns 1 if the finding awaited its tests and now has their ruling, else 0 or -1. */
static int take_ruling(const struct referee *referee, struct finding *finding, const struct halt *patience,
		       struct error *err)
{
	const struct suite_ruling *ruling;

	if (!finding_awaits_tests(finding))
		return 0;
	if (fix_tests_await(&ruling, referee->fix_tests, &finding->fix, patience, err) < 0)
		return -1;
	if (!ruling || ruling->out_of_time)
		return 0;
	gate_take_suite_ruling(referee, finding, ruling);
	return 1;
}

int referee_await_tests(const struct referee *referee, double seconds, struct findings *disputed,
			struct error *err)
{
	struct halt patience = {.deadline = clock_seconds() + seconds};
	AUTO_FINDINGS findings = {0};
	struct error later;
	int status = 0;

	record_copy_findings(referee->record, SOURCE_MODEL, &findings);
	EACH(finding, &findings) {
		int ruled = take_ruling(referee, finding, &patience, status ? &later : err);

		status = MIN(status, ruled);
		if (ruled > 0)
			enter_verdict(referee, finding);
		if (ruled > 0 && disputed && finding->judgement.verdict == VERDICT_DISPUTED)
			*PUSH(disputed) = finding_copy(finding);
	}
	return status;
}

void referee_catch_up(const struct referee *referee, struct finding *finding)
{
	take_ruling(referee, finding, &(struct halt){.requested = true}, &(struct error){0});
}

void referee_end_tests(const struct referee *referee)
{
	AUTO_FINDINGS findings = {0};

	fix_tests_stop(referee->fix_tests);
	record_copy_findings(referee->record, SOURCE_MODEL, &findings);
	EACH(finding, &findings) {
		if (finding->judgement.testing != FIX_BEING_TESTED)
			continue;
		gate_do_without_suite(finding);
		enter_verdict(referee, finding);
	}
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
	if (fix_plan_submitted(finding, repo, head, &why_not) == 0 && fix_emit(finding, &why_not) == 0)
		return;
	edits_release(&finding->fix);
	replace(&finding->patch, NULL);
	finding->judgement.reason = xformat("its fix does not apply: %s", why_not.message);
}
