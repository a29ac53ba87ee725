#include "util/walk.h"

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

FTS *walk_start(const char *root, unsigned options)
{
	int flags = FTS_PHYSICAL | FTS_NOCHDIR | (options & WALK_FOLLOW_ROOT ? FTS_COMFOLLOW : 0);

	return fts_open((char *[]){(char *)root, NULL}, flags, options & WALK_SORTED ? by_name : NULL);
}

void walk_release(FTS **walk)
{
	if (*walk)
		fts_close(TAKE(*walk));
}

const FTSENT *walk_next(FTS *walk)
{
	return walk ? fts_read(walk) : NULL;
}
