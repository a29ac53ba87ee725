/*
 * util/cache.h: what assay can make again, under $XDG_CACHE_HOME/assay.
 *
 * An entry is a folder, KIND/GROUP/NAME, such as trees/<repository>/<tree id>. It is built as a draft and
 * renamed into place, so it is whole or absent. One that is held is never trimmed away.
 */
#pragma once

#include "util/error.h"
#include "util/halt.h"

#define CACHE_LIMIT (10240 * MIB)

/* A held entry. All zero holds nothing. */
struct cache_entry {
	char *path;
	int lock;
};

#define AUTO_CACHE_ENTRY AUTO(cache_entry_release) struct cache_entry

void cache_entry_release(struct cache_entry *entry);

/* The absolute path of something below the cache's root, which "" names. The caller frees it. */
char *cache_path(const char *format, ...) PRINTF(1, 2);

/* Holds the entry at `path` and marks it as used. False if there is none. */
bool cache_hold(struct cache_entry *out, const char *path);

/*
 * Holds the entry at `path`. If there is none, `build` first fills an empty draft folder; whoever else wants
 * the same entry meanwhile waits for it. A failed build leaves nothing.
 */
int cache_obtain(struct cache_entry *out, const char *path,
		 int (*build)(void *context, const char *draft, struct error *err), void *context,
		 const struct halt *halt, struct error *err);

/*
 * Says that this process is building the entry at `path`, until it closes `*fd` or ends. False if another
 * has said so. The claim is the process's and not the descriptor's, so make only one, and do not ask about
 * any.
 */
bool cache_claim(int *fd, const char *path);

/* If it is, `*claimant` is the process's id, or 0 if that process cannot be seen from here. */
bool cache_is_claimed(pid_t *claimant, const char *path);

/* Holds a new empty folder for passing work. Remove it with cache_discard; a trim does after a crash. */
int cache_scratch(struct cache_entry *out, struct error *err);

/* Releases an entry and removes it, unless someone else holds it. For scratch, and for damaged entries. */
void cache_discard(struct cache_entry *entry);

/* Bytes on disk below `path`, with a hard-linked file shared out among its names. */
size_t cache_size(const char *path);

/* Removes entries that nobody holds, least recently used first, until at most `limit` bytes remain. */
void cache_trim(size_t limit);

/* Trims to CACHE_LIMIT, at most once an hour, since measuring takes time. */
void cache_trim_if_due(void);
