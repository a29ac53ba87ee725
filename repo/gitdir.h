/* repo/gitdir.h: the workspace's own .git, which holds base, head and their nearest tags. */
#pragma once

#include "repo/draft.h"
#include "repo/tags.h"
#include "repo/tree.h"

struct gitdir {
	struct repo *repo;
	const struct range *range;
	enum side side;		       /* what HEAD and the index hold */
	const struct listing *listing; /* of that side */
	const char *files; /* where that side is checked out, for the sizes and times in the index */
	const struct tags *tags;
	const struct halt *halt;
};

/* A draft_recipe's `build`, whose context is a gitdir. */
int gitdir_write(void *gitdir, struct draft *draft, struct error *err);
