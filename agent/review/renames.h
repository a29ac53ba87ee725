/* agent/review/renames.h: finds the present name of a file that has moved since it was reviewed. */
#pragma once

#include "repo/repo.h"

/*
 * The path at which the index has exactly the bytes that `commit` has at `path`, if that can only be the same
 * file and not a copy of it. Otherwise NULL. The caller frees it.
 */
char *renames_follow(struct repo *repo, const struct oid *commit, const char *path);
