/* repo/edited.h: makes a tree of another tree and edits to it, in memory alone. */
#pragma once

#include "repo/repo.h"

/* Afterwards `repo` can read the new tree like any other, though the git program cannot. */
int edited_store(struct oid *out, struct repo *repo, const struct oid *tree, const struct edits *edits,
		 struct error *err);
