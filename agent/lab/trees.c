#include "agent/lab/trees.h"

#include "util/parallel.h"

int trees_open(struct trees *out, const struct lab_options *lab, struct error *err)
{
	*out = (struct trees){lab, snapshot_store(lab->repo)};
	pthread_mutex_init(&out->plan_mutex, NULL);
	pthread_mutex_init(&out->snapshot_mutex, NULL);
	return plan_open(&out->plans[SIDE_HEAD], &lab->plan, &lab->range->tree[SIDE_HEAD], err);
}

void trees_release(struct trees *trees)
{
	for (size_t side = 0; side < COUNT(trees->plans); side++) {
		plan_release(&trees->plans[side]);
		snapshot_release(&trees->snapshots[side]);
	}
	free(trees->store);
}

int trees_stack(const struct stack **out, struct trees *trees, const struct project *project, enum side side,
		struct error *err)
{
	static const struct stack none;
	struct plan *plan = &trees->plans[side];
	LOCKED(&trees->plan_mutex);

	*out = &none;
	if (side == SIDE_HEAD)
		return plan_stack(out, plan, (size_t)(project - plan->projects.items), err);
	if (!plan->stacks && plan_open(plan, &trees->lab->plan, &trees->lab->range->tree[side], err) < 0)
		return -1;
	return plan_counterpart(out, plan, project, err);
}

int trees_snapshot(const struct snapshot **out, struct trees *trees, enum side side, struct error *err)
{
	const struct lab_options *lab = trees->lab;
	struct snapshot *snapshot = &trees->snapshots[side];
	LOCKED(&trees->snapshot_mutex);

	*out = snapshot;
	if (snapshot->folders.len)
		return 0;
	return snapshot_obtain(snapshot, lab->repo, lab->range, side, lab->halt, lab->observer, err);
}
