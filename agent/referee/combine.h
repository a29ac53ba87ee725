/* agent/referee/combine.h: one patch from all the confirmed fixes. */
#pragma once

#include "agent/referee/referee.h"

/*
 * Sets the record's patch and diff to a merge that passes each member's proof and the suite, and marks the
 * fixes left out as separate. A finding whose fix breaks a test beyond the affected ones is disputed.
 * `*mends_suite` says whether the merge turns a red suite green. If the
 * lab fails, the record still gets the merge, with a notice that it was not run.
 */
int combine_verified(const struct referee *referee, bool *mends_suite, struct error *err);

/* Runs the suite with the merge of the model's fixes, while other threads may still be using the record. */
void combine_run_ahead(const struct referee *referee);

/* The same as combine_verified by merging alone: for when there is no sandbox, or no referee. */
void combine_unverified(struct record *record);

/* Leaves in `findings` only the confirmed ones that no combination mends, and those that keep them out. */
int combine_keep_conflicts(const struct referee *referee, struct findings *findings, struct error *err);

/* Learns what it cheaply can of whether the suite runs the proofs. A failure only leaves that unknown. */
void combine_try_proofs(const struct referee *referee);
