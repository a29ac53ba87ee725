/* repo/grep.h: tells which of some values a repository's files hold. */
#pragma once

#include "repo/repo.h"

/*
 * Appends, once each, those of `values` that occur in `tree` or, if that is NULL, in the work tree with its
 * untracked and ignored files. No value is empty or has a line break. None appears on a command line.
 */
int grep_values(struct strvec *out, struct repo *repo, const struct oid *tree, const struct strvec *values,
		struct error *err);
