#include "bench/value.h"

#define TOLERANCE 1e-12

struct contenders {
	struct row **items; /* the most fixed first */
	size_t len;
};

static double blocked_share(const struct row *row)
{
	return row->total.controls ? (double)row->total.false_blocks / (double)row->total.controls : 0;
}

static double cost_per_fix(const struct row *row)
{
	return row->total.usage.cost / (double)row->total.fixed;
}

/* A baseline is no way to review, so it competes only where there is nothing else. */
static void list_models(struct contenders *out, struct summary *summary)
{
	for (int baselines = 0; baselines < 2 && !out->len; baselines++)
		EACH(row, &summary->rows)
			if (row->total.reviews && row->first->diff_only == baselines)
				*PUSH(out) = row;
}

static void keep_close(struct contenders *models)
{
	const struct tally *leader = &models->items[0]->total;
	double least = rate_of(leader->fixed, leader->bugs).low;

	while (row_fixed_share(models->items[models->len - 1]) < least)
		models->len--;
}

static void keep_fewest_blocks(struct contenders *models)
{
	double fewest = INFINITY;
	size_t kept = 0;

	EACH(row, models)
		fewest = fmin(fewest, blocked_share(*row));
	EACH(row, models)
		if (blocked_share(*row) == fewest)
			models->items[kept++] = *row;
	models->len = kept;
}

static bool costs_the_same(const struct row *a, const struct row *b)
{
	return fabs(cost_per_fix(a) - cost_per_fix(b)) < TOLERANCE;
}

static char *choose_cheapest(const struct contenders *finalists, size_t close)
{
	struct row *best = finalists->items[0];

	EACH(row, finalists) {
		if (isnan(cost_per_fix(*row)))
			return xformat("No best value: the cost of %s is unknown.", (*row)->label);
		if (cost_per_fix(*row) < cost_per_fix(best) && !costs_the_same(*row, best))
			best = *row;
	}
	EACH(row, finalists)
		if (*row != best && costs_the_same(*row, best) &&
		    row_fixed_share(*row) == row_fixed_share(best))
			return xformat("No best value: %s and %s are level on fixes, false blocks and cost.",
				       best->label, (*row)->label);
	best->best_value = true;
	if (close == 1)
		return xformat("Best value: %s. The others fix clearly fewer bugs.", best->label);
	return xformat("Best value: %s. Of the %zu models that are close on fixes, %s.", best->label, close,
		       finalists->len == 1
			       ? "it has the fewest false blocks"
			       : "none has fewer false blocks, and none with as few pays less for a fix");
}

static char *choose(struct summary *summary)
{
	AUTO(array_release) struct contenders models = {0};

	list_models(&models, summary);
	if (models.len < 2)
		return xstrdup("No best value: it takes two models to compare. Add one with --model.");
	EACH(row, &models)
		if (!rows_cover_the_same(summary, models.items[0], *row))
			return xstrdup("No best value: the models have not all reviewed the same cases.");
	if (!models.items[0]->total.fixed)
		return xstrdup("No best value: no model fixed a bug.");
	keep_close(&models);
	size_t close = models.len;

	keep_fewest_blocks(&models);
	return choose_cheapest(&models, close);
}

void value_choose(struct summary *summary)
{
	summary->value_reason = choose(summary);
}
