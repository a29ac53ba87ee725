/* bench/attempt.h: one review of one case, from its allowance to its score. */
#pragma once

#include "bench/purse.h"
#include "bench/result.h"
#include "bench/run.h"
#include "bench/stage.h"

/* Everything is borrowed. */
struct attempt {
	const struct bench_plan *plan;
	const struct request *user; /* the plan's, with the observer of the run */
	struct purse *purse;
	struct appetite *appetite;
	const struct stage *stage;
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
