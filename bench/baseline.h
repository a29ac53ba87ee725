/* bench/baseline.h: a review from the diff alone, to show what the tools and the referee buy. */
#pragma once

#include "agent/review/session.h"
#include "prompts/prompts.h"

struct prompt baseline_prompt(void);

/*
 * As review_run, but with one request and no sandbox. Every finding counts as confirmed, though it has no
 * proof, and the fixes that apply are merged untested.
 */
int baseline_run(const struct request *request, struct record *out, struct error *err);
