/* agent/change/history.h: the workspace's own .git, which holds base, head and nothing else. */
#pragma once

#include "agent/change/range.h"
#include "agent/change/seal.h"
#include "agent/change/tree.h"

struct history {
	struct repo *repo;
	const struct range *range;
	enum side side;		       /* what HEAD and the index hold */
	const struct listing *listing; /* of that side */
	const char *files; /* where that side is checked out, for the sizes and times in the index */
	const struct halt *halt;
};

/* A sealed_recipe's `build`, whose context is a history. */
int history_write(void *history, struct draft *draft, struct error *err);
