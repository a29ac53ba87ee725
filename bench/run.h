/* bench/run.h: reviews every case with every model, and keeps each result in a folder as it ends. */
#pragma once

#include "agent/review/session.h"
#include "bench/case.h"

/* Everything is borrowed. */
struct bench_plan {
	const struct request *user; /* for its settings, halt and observer; it needs no repository */
	const struct cases *cases;  /* cloned, unless this is a dry run */
	const struct strvec *models;
	const char *out;
	const char *image; /* the digest of the user's image, or NULL; plan_run finds it */
	size_t runs, jobs;
	size_t shard, shards;	      /* the first from 1 */
	double max_cost, review_cost; /* for all that `out` holds; for one review */
	bool diff_only;
	bool retry;   /* make incomplete reviews again */
	bool dry_run; /* stop after the estimate */
};

/*
 * Makes the planned reviews that `out` does not hold yet, and counts in `*missing` those that it still lacks
 * afterwards; notices say why. Fails only before anything is spent.
 */
int plan_run(const struct bench_plan *plan, size_t *missing, struct error *err);
