/* agent/referee/regression.h: the findings that need no model: a suite or a set-up that the change broke. */
#pragma once

#include "agent/referee/referee.h"

/*
 * Gets head ready, compares each suite with base's, and says in the record how it did. If the change broke
 * the suite or the set-up, the record gets a confirmed finding. If tests fail that have passed under no
 * version of the product, it gets an unjudged one. Fails if some project could not be tested.
 */
int regression_look(const struct referee *referee, struct error *err);

/* The record's finding about the suite, or NULL. */
struct finding *regression_finding(const struct record *record);

/* Appends the suites that it is about. */
void regression_list_accused(struct suite_list *out, const struct referee *referee);

/*
 * Gives that finding the fewest reverted hunks that turn the suite green, if a bounded search finds them. An
 * unjudged finding is confirmed once any revert of product code passes its tests.
 */
int regression_find_fix(const struct referee *referee, struct finding *finding, struct error *err);

/* Removes that finding if it is still unjudged, and makes the record incomplete instead. */
void regression_give_up(const struct referee *referee);
