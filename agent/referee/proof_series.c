#include "agent/referee/proof_series.h"

#include "agent/referee/decoy.h"

void proof_series_release(struct proof_series *series)
{
	series->halt.requested = true;
	for (struct proof_pair *pair = series->pairs; pair < series->pairs + COUNT(series->pairs); pair++) {
		task_wait(&pair->task);
		evidence_release(&pair->runs[0].evidence);
		evidence_release(&pair->runs[1].evidence);
	}
	finding_release(&series->finding);
}

static struct proof_pair *pair_for(struct proof_series *series, enum gate gate)
{
	return &series->pairs[gate - GATE_FAILS];
}

void proof_series_begin(struct proof_series *series, const struct finding *finding)
{
	proof_series_release(series);
	*series = (struct proof_series){series->referee, finding_copy(finding)};
	for (enum gate gate = GATE_FAILS; gate <= GATE_ORIGIN; gate++)
		*pair_for(series, gate) = (struct proof_pair){series, gate};
}

static int make_decoy(struct edits *out, const struct proof_pair *pair, struct error *err)
{
	const struct referee *referee = pair->series->referee;
	const struct edits *fix = &pair->series->finding.fix;
	const struct oid *head = &referee->range->tree[SIDE_HEAD];

	if (!pair->made || pair->gate == GATE_ORIGIN)
		return 0;
	return pair->gate == GATE_FAILS ? decoy_of_head(out, fix, referee->repo, head, err)
					: decoy_of_fix(out, fix, referee->repo, head, err);
}

static void make_next(struct proof_pair *pair)
{
	const struct proof_series *series = pair->series;
	struct proof_result *result = &pair->runs[pair->made];
	AUTO_EDITS decoy = {0};
	struct proof_run run = {.gate = gate_names[pair->gate],
				.side = pair->gate == GATE_ORIGIN ? SIDE_BASE : SIDE_HEAD,
				.edits = pair->gate == GATE_FIXED ? &series->finding.fix : NULL,
				.with_fix = pair->gate == GATE_FIXED,
				.is_repeated = true,
				.runs = &result->evidence,
				.halt = &series->halt};

	result->status = make_decoy(&decoy, pair, &result->err);
	run.decoy = decoy.len ? &decoy : NULL;
	if (result->status == 0)
		result->status =
			proof_run(series->referee, &series->finding, &run, &result->outcome, &result->err);
	pair->made++;
}

/* A gate looks at a second run with the fix, or on base, only if the first has passed. */
static void make_both(void *context)
{
	struct proof_pair *pair = context;

	make_next(pair);
	if (pair->runs[0].status == 0 && pair->runs[0].outcome == PROOF_PASSED)
		make_next(pair);
}

void proof_series_run_ahead(struct proof_series *series)
{
	for (enum gate gate = GATE_FIXED; gate <= GATE_ORIGIN; gate++)
		if (gate != GATE_FIXED || series->finding.fix.len)
			task_start(&pair_for(series, gate)->task, make_both, pair_for(series, gate));
}

int proof_series_next(struct proof_series *series, enum gate gate, struct evidence *runs,
		      enum proof_outcome *out, struct error *err)
{
	struct proof_pair *pair = pair_for(series, gate);

	task_wait(&pair->task);
	if (pair->taken == pair->made)
		make_next(pair);
	struct proof_result *result = &pair->runs[pair->taken++];

	evidence_add_all(runs, &result->evidence);
	*out = result->outcome;
	*err = result->err;
	return result->status;
}
