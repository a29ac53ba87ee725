/*
 * llm/budget.h: counts what is spent, and keeps it under the cap. Any thread may use one budget.
 *
 * Before an attempt, its worst case is held back; afterwards the hold gives way to what it really cost.
 */
#pragma once

#include "llm/model.h"
#include "util/halt.h"

/* The fewest output tokens worth asking for. Claude's smallest allowance for thinking is 1,024. */
#define BUDGET_LEAST_OUTPUT 1200

/* From the least trusted to the most. */
enum price_source {
	PRICE_NONE,
	PRICE_ASSUMED, /* it holds the cap, but is never reported as a cost */
	PRICE_LEARNT,  /* from bills */
	PRICE_LISTED,
};

struct budget {
	pthread_mutex_t mutex;
	double cap;
	enum price_source source;
	struct prices prices;
	double surcharge;      /* the most by which a bill has exceeded `prices` */
	struct usage total;    /* its cost leaves `unpriced` out */
	struct usage unpriced; /* what was used while there was neither a bill nor a price */
	double held;
	size_t holds;
};

struct hold {
	long input_tokens, output_tokens;
	double dollars;
};

void budget_start(struct budget *budget, double cap);
void budget_release(struct budget *budget);
void budget_set_prices(struct budget *budget, const struct prices *prices);

/* Gives a price to a model that has none, until a bill shows a better one. Returns whether it had none. */
bool budget_assume_prices(struct budget *budget, const struct rates *rates);

/* More tokens than text of this size is likely to have. */
long budget_tokens(size_t bytes);

/* The dollars that a request could cost if no cache is hit; NAN with no prices. */
double budget_worst_case(struct budget *budget, long input_tokens, long output_tokens);

/*
 * Holds back the worst case of an attempt with `hold`'s tokens, leaving `reserve` dollars. If that is too
 * much, it waits for the other holds to end, and then lowers the output tokens or fails.
 */
int budget_hold(struct budget *budget, struct hold *hold, double reserve, const struct halt *halt,
		struct error *err);

/*
 * Ends a hold, if there is one, and counts an attempt. With no bill, `used->cost` becomes an estimate, if
 * there are prices, from its tokens or else from those of `guess`.
 */
void budget_settle(struct budget *budget, const struct hold *hold, struct usage *used,
		   const struct usage *guess);

struct usage budget_usage(struct budget *budget);
