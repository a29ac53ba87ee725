/*
 * bench/shared_cap.h: shares one spending cap among reviews that run at once. Any thread may use one.
 *
 * Each review draws an allowance, which is its own cap, and hands back what it did not spend. The allowances
 * that are out never add up to more than what is left.
 */
#pragma once

#include "util/halt.h"
#include "util/usage.h"

/* What is known of one model's prices. */
struct model_costs {
	bool known;		/* from list prices, or from a review that has ended */
	double review, request; /* the dearest so far */
};

/* Set the first three members, and the mutex to PTHREAD_MUTEX_INITIALIZER. */
struct shared_cap {
	double cap, review_cap;
	size_t jobs;
	pthread_mutex_t mutex;
	double spent, allowed;
	size_t running;
	size_t queued; /* those who wait for more than others need, and go first */
};

struct allowance {
	double dollars;
	bool all; /* nothing more was left to give */
};

/*
 * Waits until there is enough for a review: the whole review cap if `in_full`, or else a generous share. With
 * no other review running it settles for what is left. Returns 1, or 0 if that would not pay for a request,
 * or -1.
 */
int shared_cap_draw(struct shared_cap *shared_cap, const struct model_costs *costs, bool in_full,
		    struct allowance *out, const struct halt *halt, struct error *err);

/* Counts what a review used, and ends its allowance unless that is NULL. */
void shared_cap_settle(struct shared_cap *shared_cap, struct model_costs *costs,
		       const struct allowance *allowance, const struct usage *used);

double shared_cap_spent(struct shared_cap *shared_cap);
