/*
 * agent/change/learn.h: reads a repository's files for secrets, which are then hidden wherever they appear.
 *
 * It does what it can within its bounds. It fetches no file, and passes over what it cannot read.
 */
#pragma once

#include "repo/range.h"
#include "repo/tree.h"

/* Quick enough to come before the first request: reads the `changed` files, and then a little of `tree`. */
void learn_first_secrets(struct repo *repo, const struct listing *changed, const struct oid *tree);

/* Reads much more, of head and then of base. A side whose tree is empty is left out. */
void learn_secrets(struct repo *repo, const struct range *range);
