/*
 * agent/review/rebased.h: recognises a reviewed change on the new base that a rebase or a merge has given it.
 */
#pragma once

#include "agent/record/record.h"

/*
 * The latest of head's last few commits that differs from the range's base just as the run's head did from
 * its own. It is empty if there is none, or if git no longer has the run's commits.
 */
struct oid rebased_find(struct repo *repo, const struct record *run, const struct range *range);
