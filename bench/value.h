/* bench/value.h: chooses the one model that is the best value, if the results show one. */
#pragma once

#include "bench/summary.h"

/*
 * Sets the summary's `value_reason`, and `best_value` in at most one of its rows, which must be sorted.
 *
 * The contenders are the models whose share of bugs fixed lies within the leader's interval. Of those with
 * the fewest false blocks, the one that pays least for a fix is the best value.
 */
void value_choose(struct summary *summary);
