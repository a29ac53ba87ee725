#include "llm/budget.h"

#include "util/parallel.h"

/* Source code has three to four bytes a token. */
#define BYTES_PER_TOKEN 2.5

/* The proportions among most models' rates, and the least bill, at these, that says much about a rate. */
static const struct prices proportions = {.usual = {1, 5, 0.1, 1.25}};
#define LEAST_SAMPLE 0.002

void budget_start(struct budget *budget, double cap)
{
	*budget = (struct budget){.mutex = PTHREAD_MUTEX_INITIALIZER, .cap = cap};
}

void budget_release(struct budget *budget)
{
	pthread_mutex_destroy(&budget->mutex);
}

void budget_set_prices(struct budget *budget, const struct prices *prices)
{
	LOCKED(&budget->mutex);

	budget->prices = *prices;
	budget->source = PRICE_LISTED;
}

bool budget_assume_prices(struct budget *budget, const struct rates *rates)
{
	LOCKED(&budget->mutex);

	if (budget->source != PRICE_NONE)
		return false;
	budget->prices.usual = *rates;
	budget->source = PRICE_ASSUMED;
	return true;
}

long budget_tokens(size_t bytes)
{
	return (long)ceil((double)bytes / BYTES_PER_TOKEN);
}

static double estimate(const struct budget *budget, const struct usage *usage)
{
	return budget->source != PRICE_NONE ? prices_apply(&budget->prices, usage) : NAN;
}

static double worst_case(const struct budget *budget, long input_tokens, long output_tokens)
{
	struct usage plain = {.input_tokens = input_tokens, .output_tokens = output_tokens}, written = plain;

	written.cache_write_tokens = input_tokens;
	return fmax(estimate(budget, &plain), estimate(budget, &written)) + budget->surcharge;
}

double budget_worst_case(struct budget *budget, long input_tokens, long output_tokens)
{
	LOCKED(&budget->mutex);

	return worst_case(budget, input_tokens, output_tokens);
}

static double spent(const struct budget *budget)
{
	return budget->total.cost + (budget->unpriced.requests ? estimate(budget, &budget->unpriced) : 0);
}

static int exhausted(struct budget *budget, double needed, double reserve, struct error *err)
{
	AUTO_BUF detail = {0};

	budget->total.capped = true;
	if (!isnan(needed))
		buf_printf(&detail, ", and the next request could cost $%.4f", needed);
	if (reserve > 0)
		buf_printf(&detail, ", with $%.4f kept back", reserve);
	if (budget->source == PRICE_ASSUMED)
		buf_printf(
			&detail,
			", at an assumed price of $%g in and $%g out; give the real one as --price IN,OUT, or",
			budget->prices.usual.input, budget->prices.usual.output);
	else
		buf_putc(&detail, ';');
	return error_set(err, ERROR_FATAL,
			 "the cost cap of $%g is reached: $%.4f is spent%s raise --max-cost (assay.maxCost)",
			 budget->cap, fmax(spent(budget), 0), buf_text(&detail));
}

/* Returns 1 once the hold is made, and 0 if it is worth waiting for others to end. */
static int try_hold(struct budget *budget, struct hold *hold, double reserve, struct error *err)
{
	LOCKED(&budget->mutex);
	double left = budget->cap - fmax(spent(budget), budget->total.cost) - budget->held - reserve;
	double most = worst_case(budget, hold->input_tokens, hold->output_tokens);

	if (isnan(most) && left <= 0)
		return exhausted(budget, NAN, reserve, err);
	if (most > left) {
		long fewest = MIN(hold->output_tokens, BUDGET_LEAST_OUTPUT);
		double least = worst_case(budget, hold->input_tokens, fewest);

		if (budget->holds)
			return 0;
		if (least > left)
			return exhausted(budget, least, reserve, err);
		double share = (left - least) / (most - least);

		hold->output_tokens = fewest + (long)(share * (double)(hold->output_tokens - fewest));
		most = left;
	}
	hold->dollars = isnan(most) ? 0 : most;
	budget->held += hold->dollars;
	budget->holds++;
	return 1;
}

int budget_hold(struct budget *budget, struct hold *hold, double reserve, const struct halt *halt,
		struct error *err)
{
	int made;

	while ((made = try_hold(budget, hold, reserve > 0 ? reserve : 0, err)) == 0)
		if (halt_sleep(halt, HALT_POLL_MS / 1000.0, err) < 0)
			return -1;
	return MIN(made, 0);
}

/* A bill corrects the prices: a dearer provider or a fee would otherwise carry the total past the cap. */
static void learn(struct budget *budget, const struct usage *tokens, double bill)
{
	const struct rates *shape = &proportions.usual;

	if (budget->source != PRICE_LISTED) {
		double scale = bill / fmax(prices_apply(&proportions, tokens), LEAST_SAMPLE);

		if (budget->source == PRICE_LEARNT)
			scale = fmax(scale, budget->prices.usual.input);
		budget->prices.usual = (struct rates){scale * shape->input, scale * shape->output,
						      scale * shape->cache_read, scale * shape->cache_write};
		budget->source = PRICE_LEARNT;
	}
	budget->surcharge = fmax(budget->surcharge, bill - estimate(budget, tokens));
}

static void add_tokens(struct usage *sum, const struct usage *usage)
{
	sum->requests++;
	sum->input_tokens += usage->input_tokens;
	sum->cached_tokens += usage->cached_tokens;
	sum->cache_write_tokens += usage->cache_write_tokens;
	sum->output_tokens += usage->output_tokens;
}

void budget_settle(struct budget *budget, const struct hold *hold, struct usage *used,
		   const struct usage *guess)
{
	LOCKED(&budget->mutex);
	bool counted = used->input_tokens || used->output_tokens;
	const struct usage *tokens = counted ? used : guess;

	if (hold)
		budget->held = --budget->holds ? budget->held - hold->dollars : 0;
	if (isnan(used->cost)) {
		used->cost = budget->source == PRICE_ASSUMED ? NAN : estimate(budget, tokens);
		used->cost_estimated = !isnan(used->cost);
	} else if (used->cost > 0 || counted) {
		learn(budget, tokens, used->cost);
	}
	add_tokens(&budget->total, used);
	if (isnan(used->cost))
		add_tokens(&budget->unpriced, tokens);
	else
		budget->total.cost += used->cost;
	budget->total.cost_estimated |= used->cost_estimated;
}

struct usage budget_usage(struct budget *budget)
{
	LOCKED(&budget->mutex);
	struct usage usage = budget->total;

	usage.cost = budget->source == PRICE_ASSUMED && budget->unpriced.requests ? NAN : spent(budget);
	usage.cost_estimated |= budget->unpriced.requests && !isnan(usage.cost);
	return usage;
}
