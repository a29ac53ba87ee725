#include "bench/shared_cap.h"

#include "util/parallel.h"

/* Several times what a usual review costs, so that sharing seldom cuts one short. */
#define LEAST_SHARE 0.25

/* Sums of decimal prices are not exact. */
#define SLACK 1e-9

enum answer {
	ANSWER_EMPTY,
	ANSWER_LENT,
	ANSWER_WAIT,
};

static enum answer try_draw(struct shared_cap *shared_cap, const struct model_costs *costs, bool in_full,
			    bool *queued, struct allowance *out)
{
	LOCKED(&shared_cap->mutex);
	double left = shared_cap->cap - shared_cap->spent - shared_cap->allowed;
	double least =
		fmin(shared_cap->review_cap, in_full ? INFINITY : fmax(LEAST_SHARE, 2 * costs->review));
	size_t idle = MAX(shared_cap->jobs - shared_cap->running, 1);
	/* No cap can stop a first request at an unknown price, so when money is short only one is risked. */
	bool alone = !costs->known && left < shared_cap->review_cap * (double)idle;

	if (shared_cap->running && (alone || left < least || (shared_cap->queued && !*queued))) {
		if (in_full && !*queued) {
			*queued = true;
			shared_cap->queued++;
		}
		return ANSWER_WAIT;
	}
	shared_cap->queued -= TAKE(*queued);
	if (left < SLACK || left + SLACK < costs->request)
		return ANSWER_EMPTY;
	double share = left / (double)idle;

	out->dollars = fmin(fmin(left, shared_cap->review_cap), fmax(least, share));
	out->all = !shared_cap->running && out->dollars >= left;
	shared_cap->allowed += out->dollars;
	shared_cap->running++;
	return ANSWER_LENT;
}

int shared_cap_draw(struct shared_cap *shared_cap, const struct model_costs *costs, bool in_full,
		    struct allowance *out, const struct halt *halt, struct error *err)
{
	bool queued = false;
	enum answer answer;

	while ((answer = try_draw(shared_cap, costs, in_full, &queued, out)) == ANSWER_WAIT)
		if (halt_sleep(halt, HALT_POLL_MS / 1000.0, err) < 0)
			return -1;
	return answer == ANSWER_LENT;
}

void shared_cap_settle(struct shared_cap *shared_cap, struct model_costs *costs,
		       const struct allowance *allowance, const struct usage *used)
{
	LOCKED(&shared_cap->mutex);
	double cost = isnan(used->cost) ? 0 : used->cost;

	if (allowance) {
		shared_cap->running--;
		/* Once no allowance is out, drop any rounding error in their sum. */
		shared_cap->allowed = shared_cap->running ? shared_cap->allowed - allowance->dollars : 0;
	}
	shared_cap->spent += cost;
	if (!costs || !used->requests)
		return;
	costs->known |= used->input_tokens || cost > 0;
	costs->review = fmax(costs->review, cost);
	costs->request = fmax(costs->request, cost / (double)used->requests);
}

double shared_cap_spent(struct shared_cap *shared_cap)
{
	LOCKED(&shared_cap->mutex);

	return shared_cap->spent;
}
