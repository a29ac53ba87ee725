/* cli/hook/debts.h: commits that were pushed before a model had finished with them get their review later. */
#pragma once

#include "cli/hook/targets.h"

/*
 * Makes each target cover what its branch owes. Commits that lie just before a target's base move that base
 * back. Others get a target of their own, ahead of it, so that nobody else's commits in between are reviewed.
 */
void debts_add_targets(struct targets *targets, const struct push *push);

/*
 * Call the first before a target's review, which may be killed, and the second once the model has finished.
 */
void debts_note(const struct target *target, const struct push *push);
void debts_clear(const struct target *target, const struct push *push);
