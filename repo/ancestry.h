/* repo/ancestry.h: how commits and branches are related. What git cannot tell counts as "no". */
#pragma once

#include "repo/repo.h"

/* The local branch that a revision such as "HEAD" or "topic" names, or NULL. The caller frees it. */
char *ancestry_branch(struct repo *repo, const char *revision);

/* Whether `ancestor` is `commit`, or in its history. */
bool ancestry_contains(struct repo *repo, const char *commit, const char *ancestor);

/* Empty if there is none, as when `one` is NULL or either is not in this clone. */
struct oid ancestry_merge_base(struct repo *repo, const char *one, const char *other);
