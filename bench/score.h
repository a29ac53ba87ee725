/* bench/score.h: judges a review against a case's hidden checks, by running them in the sandbox. */
#pragma once

#include "bench/case_repo.h"
#include "bench/result.h"

/* A lab on a case, apart from any review's. Its sandbox boots on first need. Must not move once open. */
struct scorer {
	const struct case_repo *case_repo;
	struct case_request case_request;
	struct record unused;
	struct session session;
};

#define AUTO_SCORER AUTO(scorer_release) struct scorer

int scorer_open(struct scorer *out, const struct case_repo *case_repo, const struct request *user,
		struct error *err);
void scorer_release(struct scorer *scorer);

/* Runs a bug's check on a side with `fix` made. `*status` is 0 only if it passes. */
int scorer_check(struct scorer *scorer, const struct bug *bug, enum side side, const struct edits *fix,
		 int *status, struct error *err);

/* Fails, with an ERROR_INPUT, unless each check fails on head and passes with its reference fix. */
int scorer_vet(struct scorer *scorer, struct error *err);

/* Adds a score for each bug to `out`. The record's findings must still hold their fixes. */
int scorer_judge(struct scorer *scorer, const struct record *record, struct result *out, struct error *err);
