/* bench/summary.h: results added up by model and by case. Every report is made from this alone. */
#pragma once

#include "bench/result.h"

/* Counts, summed over runs. */
struct tally {
	size_t reviews, incomplete;
	size_t bugs, found, fixed;
	size_t controls, false_blocks;
	struct usage usage; /* of unfinished attempts too */
};

/* One model, in one mode. */
struct row {
	char *label;
	const struct result *first; /* for its model, mode and conditions */
	struct tally total;
	struct tally *cells; /* one for each of the summary's cases */
	size_t stopped[GATE_COUNT];
	double cost_per_review, cost_per_bug, cache_hit_rate; /* NAN if unknown */
	double median_seconds, median_requests, total_seconds;
	bool best_value; /* see bench/value.h */
};

struct summary {
	ARRAY(struct row) rows; /* the most fixed first */
	struct strvec cases;	/* sorted */
	struct strvec notes;	/* what a reader must know to trust the figures; untrusted text */
	char *value_reason;	/* names the best value, or says why there is none; untrusted text */
	struct results results;
};

#define AUTO_SUMMARY AUTO(summary_release) struct summary

/* Counts each review in the folders once. Results that cannot be added up are an ERROR_INPUT. */
int summary_load(struct summary *out, const char *const *folders, struct error *err);
void summary_release(struct summary *summary);

double row_fixed_share(const struct row *row);

/* Whether each case has the same weight in both rows. */
bool rows_cover_the_same(const struct summary *summary, const struct row *a, const struct row *b);

/* A share, and its 95% Wilson interval. All NAN when there are no trials. */
struct rate {
	double value, low, high;
};

struct rate rate_of(size_t hits, size_t trials);
