/* util/walk.h: visits all that is below a folder, with fts(3). No link below the root is followed. */
#pragma once

#include "util/strvec.h"

#include <fts.h>

enum walk_option {
	WALK_SORTED = 1,      /* by name, so that equal trees give equal walks */
	WALK_FOLLOW_ROOT = 2, /* the root itself may be a link */
};

#define AUTO_WALK AUTO(walk_release) FTS

/* NULL, with errno set, if the walk cannot begin. */
FTS *walk_start(const char *root, unsigned options);
void walk_release(FTS **walk);

/* The root comes first, and a folder again (FTS_DP) after its content. Ends at once on NULL. */
const FTSENT *walk_next(FTS *walk);

/*
 * Appends, in order, each folder that holds something called `name`. Looks neither inside those nor in .git.
 */
void walk_find(struct strvec *out, const char *root, const char *name);
