/* agent/referee/regression.h: the findings that need no model: a suite or a set-up that the change broke. */
#pragma once

#include "agent/change/change.h"
#include "agent/referee/referee.h"

/*
 * Gets head ready and compares its suite with base's. Says in the record how the suite did, and puts a
 * confirmed finding there if the change broke either. Fails if nothing could be tested.
 */
int regression_look(const struct referee *referee, const struct change *change, struct error *err);

/* Gives the suite's finding the fewest reverted hunks that turn it green, if a bounded search finds them. */
int regression_find_fix(const struct referee *referee, const struct change *change, struct finding *finding,
			struct error *err);
