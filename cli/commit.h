/* cli/commit.h: applies edits and commits them, leaving all other work, staged or not, as it is. */
#pragma once

#include "repo/repo.h"

/* In each call, the edits' paths start at `root`, an absolute path in the work tree. */

/* Refuses if the commit could not hold the edits alone. */
int commit_check(struct repo *repo, const char *root, const struct edits *edits, struct error *err);

/* If git refuses the commit, or a hook adds other files to it, the commit and the edits are taken back. */
int commit_edits(struct repo *repo, const char *root, const struct edits *edits, const char *message,
		 struct error *err);
