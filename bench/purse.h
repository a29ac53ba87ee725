/*
 * bench/purse.h: shares one spending cap among reviews that run at once. Any thread may use one.
 *
 * Each review draws an allowance, which is its own cap, and hands back what it did not spend. The allowances
 * that are out never add up to more than what is left.
 */
#pragma once

#include "util/halt.h"
#include "util/usage.h"

#include <pthread.h>

/* What is known of one model's prices. */
struct appetite {
	bool known;		/* from list prices, or from a review that has ended */
	double review, request; /* the dearest so far */
};

/* All zero but for the first three is ready for use. */
struct purse {
	double cap, review_cap;
	size_t jobs;
	pthread_mutex_t mutex;
	double spent, lent;
	size_t borrowers;
	size_t queued; /* those who wait for more than others need, and go first */
};

struct allowance {
	double dollars;
	bool all; /* that was left */
};

/*
 * Waits until there is enough for a review: the whole review cap if `in_full`, or else a generous share. With
 * no other borrower it settles for what is left. Returns 1, or 0 if that would not pay for a request, or -1.
 */
int purse_draw(struct purse *purse, const struct appetite *appetite, bool in_full, struct allowance *out,
	       const struct halt *halt, struct error *err);

/* Counts what a review used, and ends its allowance unless that is NULL. */
void purse_settle(struct purse *purse, struct appetite *appetite, const struct allowance *allowance,
		  const struct usage *used);

double purse_spent(struct purse *purse);
