/* bench/mine.h: makes cases from a repository's own history, which it only reads. */
#pragma once

#include "agent/review/session.h"

/* Everything is borrowed. */
struct mine {
	const struct request *user;
	const char *out;
	const char *pattern; /* that a fix's message matches */
	size_t depth;	     /* how many commits to look through */
	size_t limit;	     /* stop once `out` has this many cases from them */
};

struct mine_counts {
	size_t fixes;	/* that were looked at */
	size_t cases;	/* that `out` has from them, now or from before */
	size_t untried; /* blamed commits on which the sandbox or the set-up failed */
};

/* A notice says what became of each fix. `*out` is filled even on failure, and each case is whole. */
int mine_run(const struct mine *mine, struct mine_counts *out, struct error *err);
