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

void walk_find(struct strvec *out, const char *root, const char *name)
{
	AUTO_WALK *walk = walk_start(root, WALK_SORTED | WALK_FOLLOW_ROOT);

	for (FTSENT *folder; walk && (folder = fts_read(walk));) {
		if (folder->fts_info != FTS_D)
			continue;
		AUTO_FREE char *path = xformat("%s/%s", folder->fts_path, name);
		bool is_git = folder->fts_level > 0 && streq(folder->fts_name, ".git");
		bool found = !is_git && lstat(path, &(struct stat){0}) == 0;

		if (found)
			strvec_push(out, folder->fts_path);
		if (found || is_git)
			fts_set(walk, folder, FTS_SKIP);
	}
}
