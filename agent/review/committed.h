/* agent/review/committed.h: what git has of a file, and so what deleting the file would lose. */
#pragma once

#include "repo/repo.h"

/* The tree of HEAD, which is the empty tree on a branch that has no commit. */
struct oid committed_tree(struct repo *repo);

/*
 * Whether `tree` has `content` at `path`, apart from what a checkout converts. It compares the bytes, since
 * git can be told not to look at a file.
 */
bool committed_has(struct repo *repo, const struct oid *tree, const char *path,
		   const struct content *content);

/*
 * Refuses if the edits that `patch` led to discard a file that is not as HEAD has it. Their paths start at
 * `folder`, which is the absolute path of the current folder or of its work tree. Outside git, all is
 * allowed.
 */
int committed_check_deletions(const char *folder, const struct edits *edits, struct span patch,
			      struct error *err);
