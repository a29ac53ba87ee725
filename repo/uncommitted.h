/* repo/uncommitted.h: makes a commit of the index or the work tree, in the cache alone. */
#pragma once

#include "repo/repo.h"

/* The same files and parent give the same commit. `parent` is NULL on a branch with no commit. */
int uncommitted_store(struct oid *out, struct repo *repo, const struct oid *parent, bool worktree,
		      struct error *err);

/*
 * Lists the tracked files that differ from HEAD, or with `unstaged` from the index; and the untracked ones.
 */
int uncommitted_list(struct strvec *edited, struct strvec *untracked, struct repo *repo, bool unstaged,
		     struct error *err);

/* Appends "path\treason" for each edited file that such a commit had to leave as the index has it. */
int uncommitted_left_out(struct strvec *out, struct repo *repo, const struct oid *commit, struct error *err);
