/* agent/referee/combine.h: one patch from all the confirmed fixes. */
#pragma once

#include "agent/lab/suite.h"
#include "agent/record/record.h"

/*
 * Sets the record's patch and diff to a merge that passes each member's proof and the suite, and marks the
 * fixes left out as separate. `*mends_suite` says whether the merge turns a red suite green. If the
 * lab fails, the record still gets the merge, with a notice that it was not run.
 */
int combine_verified(struct suite *suite, struct record *record, bool *mends_suite, struct error *err);

/* The same by merging alone: for when there is no sandbox, or no referee. */
void combine_unverified(struct record *record);

/* Merges and saves while the review goes on, so that a run which is killed leaves a patch. For any thread. */
void combine_for_now(struct record *record);
