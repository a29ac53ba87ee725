/* repo/ancestry.h: how commits are related. What git cannot tell counts as "no". */
#pragma once

#include "repo/repo.h"

/* Whether `ancestor` is `commit`, or in its history. */
bool ancestry_contains(struct repo *repo, const char *commit, const char *ancestor);

/* Empty if there is none, as when `one` is NULL or either is not in this clone. */
struct oid ancestry_merge_base(struct repo *repo, const char *one, const char *other);
