#include "sandbox/slots.h"

#include "util/parallel.h"

#define SPARE_SLOTS 6
#define SPARE_AFTER_SECONDS 1

struct slot_claim {
	bool is_long;
	double since;
	struct slot_claim *next;
};

static void enqueue(struct slots *slots, struct slot_claim *claim)
{
	struct slot_claim **place = &slots->queue;

	while (*place && (claim->is_long || !(*place)->is_long))
		place = &(*place)->next;
	claim->next = *place;
	*place = claim;
}

static void dequeue(struct slots *slots, const struct slot_claim *claim)
{
	struct slot_claim **place = &slots->queue;

	while (*place != claim)
		place = &(*place)->next;
	*place = claim->next;
	pthread_cond_broadcast(&slots->changed);
}

static bool may_start(const struct slots *slots, const struct slot_claim *claim)
{
	if (slots->queue != claim)
		return false;
	if (claim->is_long)
		return slots->taken < slots->total && slots->taken_by_long + 1 < slots->total;
	return slots->taken <
	       slots->total + (clock_seconds() - claim->since > SPARE_AFTER_SECONDS ? SPARE_SLOTS : 0);
}

int slots_take(struct slots *slots, bool is_long, const struct halt *halt, struct error *err)
{
	LOCKED(&slots->mutex);
	struct slot_claim claim = {is_long, clock_seconds()};
	int status = 0;

	enqueue(slots, &claim);
	while ((status = halt_check(halt, err)) == 0 && !may_start(slots, &claim))
		condition_wait(&slots->changed, &slots->mutex);
	dequeue(slots, &claim);
	if (status < 0)
		return -1;
	slots->taken++;
	slots->taken_by_long += is_long;
	return 0;
}

void slots_give_back(struct slots *slots, bool is_long)
{
	LOCKED(&slots->mutex);

	slots->taken--;
	slots->taken_by_long -= is_long;
	pthread_cond_broadcast(&slots->changed);
}
