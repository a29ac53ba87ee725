/* bench/attempt.h: one review of one case, from its allowance to its score. */
#pragma once

#include "bench/case_repo.h"
#include "bench/result.h"
#include "bench/run.h"
#include "bench/shared_cap.h"

/* Everything is borrowed. */
struct attempt {
	const struct bench_plan *plan;
	const struct request *user; /* the plan's, with the observer of the run */
	struct shared_cap *shared_cap;
	struct model_costs *costs;
	const struct case_repo *case_repo;
	const char *model;
	int run;
};

/* An unfinished result that names the review, and has no folder yet. */
struct result attempt_result(const struct attempt *attempt);

/*
 * Leaves a scored result, saved. Fails if the benchmark cannot go on: it is halted, out of money, or cannot
 * score or save. A review that only the shared cap cut short is not the model's failure, and is never scored.
 */
int attempt_make(const struct attempt *attempt, struct result *out, struct error *err);
