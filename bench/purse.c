#include "bench/purse.h"

#include "util/parallel.h"

#include <math.h>

/* Several times what a usual review costs, so that sharing seldom cuts one short. */
#define LEAST_SHARE 0.25

/* Sums of decimal prices are not exact. */
#define SLACK 1e-9

enum answer {
	ANSWER_EMPTY,
	ANSWER_LENT,
	ANSWER_WAIT,
};

static enum answer try_draw(struct purse *purse, const struct appetite *appetite, bool in_full, bool *queued,
			    struct allowance *out)
{
	LOCKED(&purse->mutex);
	double left = purse->cap - purse->spent - purse->lent;
	double least = fmin(purse->review_cap, in_full ? INFINITY : fmax(LEAST_SHARE, 2 * appetite->review));
	size_t idle = MAX(purse->jobs - purse->borrowers, 1);
	/* No cap can stop a first request at an unknown price, so when money is short only one is risked. */
	bool alone = !appetite->known && left < purse->review_cap * (double)idle;

	if (purse->borrowers && (alone || left < least || (purse->queued && !*queued))) {
		if (in_full && !*queued) {
			*queued = true;
			purse->queued++;
		}
		return ANSWER_WAIT;
	}
	purse->queued -= TAKE(*queued);
	if (left < SLACK || left + SLACK < appetite->request)
		return ANSWER_EMPTY;
	double share = left / (double)idle;

	out->dollars = fmin(fmin(left, purse->review_cap), fmax(least, share));
	out->all = !purse->borrowers && out->dollars >= left;
	purse->lent += out->dollars;
	purse->borrowers++;
	return ANSWER_LENT;
}

int purse_draw(struct purse *purse, const struct appetite *appetite, bool in_full, struct allowance *out,
	       const struct halt *halt, struct error *err)
{
	bool queued = false;
	enum answer answer;

	while ((answer = try_draw(purse, appetite, in_full, &queued, out)) == ANSWER_WAIT)
		if (halt_sleep(halt, HALT_POLL_MS / 1000.0, err) < 0)
			return -1;
	return answer == ANSWER_LENT;
}

void purse_settle(struct purse *purse, struct appetite *appetite, const struct allowance *allowance,
		  const struct usage *used)
{
	LOCKED(&purse->mutex);
	double cost = isnan(used->cost) ? 0 : used->cost;

	if (allowance) {
		purse->borrowers--;
		/* With nothing out, rounding errors go too. */
		purse->lent = purse->borrowers ? purse->lent - allowance->dollars : 0;
	}
	purse->spent += cost;
	if (!appetite || !used->requests)
		return;
	appetite->known |= used->input_tokens || cost > 0;
	appetite->review = fmax(appetite->review, cost);
	appetite->request = fmax(appetite->request, cost / (double)used->requests);
}

double purse_spent(struct purse *purse)
{
	LOCKED(&purse->mutex);

	return purse->spent;
}
