/*
 * util/seal.h: cache entries that are checked before each use, and made again if they are damaged.
 *
 * A seal is a file in the entry that holds a digest of the name, size and time of everything else there. No
 * content is read, so a check costs one stat for each file.
 */
#pragma once

#include "util/cache.h"
#include "util/hash.h"

struct seal {
	const char *file;  /* where it is kept, relative to the entry */
	const char *label; /* what the entry is for; one that was sealed under another label is made again */
	/*
	 * Whether modes, links and fractions of a second count too. An archive may lose those, so an entry
	 * that CI carries between machines must not be strict.
	 */
	bool strict;
};

struct seal_recipe {
	struct seal seal;
	int (*build)(void *context, const char *draft, struct error *err);
	void *context;
	const struct halt *halt;
};

/* Whether the entry in `folder` is as it was made. If so, `out` gets its digest. */
bool seal_check(struct digest *out, const struct seal *seal, const char *folder);

/* As cache_hold, but false too if the entry is damaged. */
bool seal_hold(struct cache_entry *out, const char *path, const struct seal *seal);

/*
 * As cache_obtain, but an entry that is damaged or of another format is made again. While someone else holds
 * that one it cannot be removed, and the new one gets another name, so use `out->path`. `digest` may be NULL.
 */
int seal_obtain(struct cache_entry *out, struct digest *digest, const char *path,
		const struct seal_recipe *recipe, struct error *err);
