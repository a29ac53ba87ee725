/* agent/loop/challenge.h: a second opinion on the confirmed findings, which can only demote them. */
#pragma once

#include "agent/loop/loop.h"
#include "util/parallel.h"

/* The dollars that the review should leave for it. */
double challenge_reserve(struct llm *llm, const struct change *change, double max_cost);

/* Whether this is a confirmed finding of a model's that has not stood a challenge yet. */
bool challenge_awaits(const struct finding *finding);

/*
 * Puts each such finding to a fresh conversation, in one request. With none, it asks nothing. On failure the
 * verdicts are as they were.
 */
int challenge_run(const struct loop *loop, struct findings *findings, struct error *err);

/*
 * If there is a deadline, which may come before their tests end, challenges the record's provisional findings
 * now. A failure costs nothing, since the challenge at the end of the review asks again.
 */
void challenge_early(const struct loop *loop);

/* Waits for a task, and meanwhile challenges early each time that a third of the time left has passed. */
void challenge_early_until(const struct loop *loop, struct task *task);

typedef int referee_work(const struct referee *referee, struct findings *findings, struct error *err);

/* The same while the referee runs the proofs of these findings. Returns as `work` does. */
int challenge_early_during(const struct loop *loop, referee_work *work, struct findings *findings,
			   struct error *err);
