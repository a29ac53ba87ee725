/* repo/snapshot.h: trees as folders in the cache, from which sandboxes make their workspaces. */
#pragma once

#include "repo/range.h"
#include "util/cache.h"
#include "util/hash.h"
#include "util/observer.h"

/* One side of a range: its files, and a .git that holds base, head and their nearest tags. */
struct snapshot {
	struct strvec folders;	    /* names in the store, to be laid over each other, top first */
	struct strvec placeholders; /* the files that are only ciphertext or LFS pointers here */
	struct digest key;	    /* of the files, those of submodules included, and the tags */
	ARRAY(struct cache_entry) held;
};

void snapshot_release(struct snapshot *snapshot);

/* The folder that holds all of this repository's snapshots. It may not exist yet. The caller frees it. */
char *snapshot_store(const struct repo *repo);

/* Files that an earlier snapshot has are linked, not copied. All are newer than any layer's. */
int snapshot_obtain(struct snapshot *out, struct repo *repo, const struct range *range, enum side side,
		    const struct halt *halt, const struct observer *observer, struct error *err);

/*
 * Copies `edits`, which hold bytes as git stores them, as they must be written over that side's snapshot.
 * A file of base or head is converted as in a checkout, and a new one stays as it is.
 */
void snapshot_convert(struct edits *out, const struct edits *edits, struct repo *repo,
		      const struct range *range, enum side side);
