#include "agent/referee/referee.h"

#include "agent/referee/combine.h"
#include "agent/referee/decoy.h"
#include "agent/referee/proof.h"
#include "agent/referee/shape.h"
#include "patch/patch.h"
#include "util/parallel.h"
#include "util/redact.h"

/* More than there are processors: the sandbox queues them, and no core idles at the end. */
#define FINDINGS_AT_ONCE 16

/* A gate refuses with an ERROR_INPUT. Any other error means that nothing was learnt. */
#define refuse(err, ...) error_set(err, ERROR_INPUT, __VA_ARGS__)

static const char *const why_not_shown[] = {
	[PROOF_PASSED] = "the proof passes on head; it must exit non-zero while the bug is there",
	[PROOF_FAILED] =
		"the proof fails on head without showing failure_text; copy a literal from its output",
	[PROOF_NOT_FOUND] = "the proof's command was not found or could not be run (exit 126 or 127)",
	[PROOF_TIMED_OUT] =
		("the proof ran into the referee's time limit; to show a hang, end it yourself, as with "
		 "`timeout 5 COMMAND` and the failure_text \"exit status 124\""),
	[PROOF_TAMPERED] =
		"the proof wrote to a file that the fix touches; it must leave the project's files alone",
};

int referee_emit(struct finding *finding, struct error *err)
{
	AUTO_BUF patch = {0};
	AUTO_BUF diff = {0};

	if (v4a_emit(&patch, &finding->fix, err) < 0)
		return -1;
	unified_emit(&diff, &finding->fix);
	replace(&finding->patch, buf_take(&patch));
	replace(&finding->diff, buf_take(&diff));
	return 0;
}

static void forget_fix(struct finding *finding)
{
	edits_release(&finding->fix);
	replace(&finding->reason, xstrdup("its earlier fix no longer works here, so it has no patch"));
}

static int gate_shape(struct suite *suite, struct finding *finding, struct error *err)
{
	/* A carried proof passed this once, and may since have been committed. */
	if (!finding->carried_from && shape_check_proof(finding, suite->lab, err) < 0)
		return -1;
	if (shape_check_fix(finding, suite->lab, err) == 0)
		return 0;
	if (!finding->carried_from || err->kind != ERROR_INPUT)
		return -1;
	forget_fix(finding);
	return 0;
}

static int gate_fails(struct suite *suite, struct finding *finding, struct error *err)
{
	struct proof_run run = {.gate = "fails", .side = SIDE_HEAD, .runs = &finding->runs};
	enum proof_outcome outcome;
	AUTO_EDITS decoy = {0};

	if (proof_run(suite->lab, finding, &run, &outcome, err) < 0)
		return -1;
	if (outcome != PROOF_SHOWED)
		return refuse(err, "%s", why_not_shown[outcome]);
	decoy_of_head(&decoy, &finding->fix);
	run.edits = &decoy;
	if (proof_run(suite->lab, finding, &run, &outcome, err) < 0)
		return -1;
	if (outcome != PROOF_SHOWED)
		return refuse(
			err,
			"the proof did not fail the same way a second time, when the fix's lines were in the "
			"source as comments; it must be deterministic (failure_text too), "
			"and test behaviour, not source text: run no linter");
	return 0;
}

static int try_fix(struct suite *suite, struct finding *finding, struct error *err)
{
	struct proof_run run = {.gate = "fixed",
				.side = SIDE_HEAD,
				.edits = &finding->fix,
				.with_fix = true,
				.runs = &finding->runs};
	enum proof_outcome outcome;
	AUTO_EDITS decoy = {0};

	if (proof_run(suite->lab, finding, &run, &outcome, err) < 0)
		return -1;
	if (outcome != PROOF_PASSED)
		return refuse(
			err,
			"the proof still fails with the fix; it must exit 0 with this fix alone, so it may "
			"not depend on another bug being fixed");
	decoy_of_fix(&decoy, &finding->fix);
	run.edits = &decoy;
	if (proof_run(suite->lab, finding, &run, &outcome, err) < 0)
		return -1;
	if (outcome != PROOF_PASSED)
		return refuse(
			err,
			"the proof did not pass a second time, when the removed lines were in the source as "
			"comments; it must be deterministic, "
			"and test behaviour, not source text: run no linter");
	return referee_emit(finding, err);
}

static int gate_fixed(struct suite *suite, struct finding *finding, struct error *err)
{
	if (!finding->fix.len || try_fix(suite, finding, err) == 0)
		return 0;
	if (!finding->carried_from || err->kind != ERROR_INPUT)
		return -1;
	forget_fix(finding);
	return 0;
}

static int try_base(struct suite *suite, const struct finding *finding, struct evidence *runs,
		    enum proof_outcome *out, struct error *err)
{
	struct proof_run run = {.gate = "origin", .side = SIDE_BASE, .runs = runs};

	/* Base may not even have room for the proof's files, which is one more way to fail otherwise. */
	*out = PROOF_FAILED;
	if (proof_run(suite->lab, finding, &run, out, err) < 0 && err->kind != ERROR_INPUT)
		return -1;
	if (*out == PROOF_SHOWED)
		return refuse(err, "base fails with the same failure_text, so this change did not cause it");
	return 0;
}

/* An old race may well let base pass once. The second run is evidence only if it shows that. */
static int gate_origin(struct suite *suite, struct finding *finding, struct error *err)
{
	AUTO(evidence_release) struct evidence again = {0};
	enum proof_outcome outcome, second;

	if (try_base(suite, finding, &finding->runs, &outcome, err) < 0)
		return -1;
	if (outcome == PROOF_PASSED && try_base(suite, finding, &again, &second, err) < 0) {
		evidence_add_all(&finding->runs, &again);
		return -1;
	}
	finding->origin = outcome == PROOF_PASSED ? ORIGIN_REGRESSION : ORIGIN_NEW_CODE;
	return 0;
}

static int gate_suite(struct suite *suite, struct finding *finding, struct error *err)
{
	AUTO_SUITE_RULING ruling = {0};

	if (!finding->fix.len)
		return 0;
	if (suite_judge_fix(suite, &finding->fix, &ruling, &finding->runs, err) < 0)
		return -1;
	if (ruling.broken)
		return refuse(err, "%s; either the change is meant, or the fix must keep that working",
			      ruling.broken);
	if (!ruling.checked)
		observer_notice(lab_options(suite->lab)->observer,
				"fixes were not checked against a suite: %s",
				suite_command(suite) ? "it fails on head, and names no test that passes"
						     : "there is none");
	finding->mends_suite = ruling.mended;
	return 0;
}

static const struct {
	enum gate gate;
	enum verdict otherwise;
	int (*pass)(struct suite *suite, struct finding *finding, struct error *err);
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
	json_add_text(event, "verdict", verdict_names[finding->verdict]);
	json_add_text(event, "gate", gate_names[finding->gate]);
	json_add_text(event, "reason", finding->reason);
	trail_log(trail, "verdict", event);
}

static int judge(struct suite *suite, struct finding *finding, struct error *err)
{
	const struct lab_options *options = lab_options(suite->lab);
	enum verdict verdict = VERDICT_CONFIRMED;

	finding_reopen(finding);
	for (size_t i = 0; i < COUNT(gates) && !finding->gate; i++) {
		observer_progress(options->observer, "referee, %s: %s", gate_names[gates[i].gate],
				  finding->title);
		if (gates[i].pass(suite, finding, err) == 0)
			continue;
		replace(&finding->reason, redact_dup(err->message));
		if (err->kind != ERROR_INPUT)
			return -1;
		finding->gate = gates[i].gate;
		verdict = gates[i].otherwise;
	}
	finding->verdict = verdict;
	log_verdict(options->trail, finding);
	return 0;
}

struct docket {
	struct suite *suite;
	struct findings *findings;
	struct record *record;
	struct error *errors;
};

static void judge_one(void *context, size_t index)
{
	const struct docket *docket = context;
	struct finding *finding = &docket->findings->items[index];
	struct error err;

	if (judge(docket->suite, finding, &err) < 0)
		docket->errors[index] = err;
	/* A carried finding that no longer shows is no news. */
	if (!finding->carried_from ||
	    (finding->verdict != VERDICT_DROPPED && finding->verdict != VERDICT_PRE_EXISTING))
		record_put(docket->record, finding);
	if (finding->verdict == VERDICT_CONFIRMED)
		combine_for_now(docket->record);
}

int referee_judge_all(struct suite *suite, struct findings *findings, struct record *record,
		      struct error *err)
{
	AUTO_FREE struct error *errors = xalloc(findings->len, sizeof(*errors));

	parallel_for(findings->len, FINDINGS_AT_ONCE, judge_one,
		     &(struct docket){suite, findings, record, errors});
	return error_first(err, errors, findings->len);
}
