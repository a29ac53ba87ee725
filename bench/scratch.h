/*
 * bench/scratch.h: a bare repository of our own, in which to build trees and commits.
 *
 * Git runs there with none of the user's configuration, hooks or identity, and with a fixed clock, so the
 * same input gives the same commits on every machine. Calls on one repository share an index: take turns.
 */
#pragma once

#include "repo/repo.h"

/* Makes the repository. It can read the objects of `source`, if that is not NULL. */
int scratch_make(const char *folder, const struct repo *source, struct error *err);

/* The tree of the files in a folder, but for those that its own .gitignore names. */
int scratch_import(struct oid *out, const char *folder, const char *files, struct error *err);

/* The tree that a unified diff makes of `tree`; by a three-way merge, if need be and `merge` allows. */
int scratch_apply(struct oid *out, const char *folder, const struct oid *tree, struct span diff, bool merge,
		  struct error *err);

/* `parent` may be NULL. */
int scratch_commit(struct oid *out, const char *folder, const struct oid *tree, const struct oid *parent,
		   struct span message, struct error *err);

/* Appends the unified diff between two trees or commits. */
int scratch_diff(struct buf *out, const char *folder, const struct oid *from, const struct oid *to,
		 struct error *err);

/* The paths that a commit changes. */
int scratch_paths(struct strvec *out, const char *folder, const struct oid *commit, struct error *err);

/* The tree that merging a commit's changes to these `paths` makes of `tree`. */
int scratch_pick(struct oid *out, const char *folder, const struct oid *tree, const struct oid *commit,
		 const char *const *paths, struct error *err);

/* The same with the commit's own version of those paths, which must differ from the tree's. */
int scratch_take(struct oid *out, const char *folder, const struct oid *tree, const struct oid *commit,
		 const char *const *paths, struct error *err);

/* What turns one tree into the other. */
int scratch_edits(struct edits *out, const char *folder, const struct oid *from, const struct oid *to,
		  struct error *err);
