/* agent/loop/challenge.h: a second opinion on the confirmed findings, which can only demote them. */
#pragma once

#include "agent/loop/loop.h"

/* The dollars that the review should leave for it. */
double challenge_reserve(struct llm *llm, const struct change *change, double max_cost);

/* Whether this is a confirmed finding of a model's that has not stood a challenge yet. */
bool challenge_awaits(const struct finding *finding);

/*
 * Puts each such finding to a fresh conversation, in one request. With none, it asks nothing. On failure the
 * verdicts are as they were.
 */
int challenge_run(const struct loop *loop, struct findings *findings, struct error *err);
