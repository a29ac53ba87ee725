/*
 * sandbox/seal.h: tells when a cached kernel or layer has been damaged.
 *
 * These are slow to make, and CI carries them between machines in archives, so only what survives an archive
 * counts. Trees have a stricter seal of their own, in repo/draft.h.
 */
#pragma once

#include "util/cache.h"

struct seal_maker {
	const char *label; /* what the entry is for: one with another label does not serve */
	int (*build)(void *context, const char *draft, struct error *err);
	void *context;
	const struct halt *halt;
};

/* As cache_obtain. An entry whose files differ in name, size or time from what was built is built again. */
int seal_obtain(struct cache_entry *out, const char *path, const struct seal_maker *maker, struct error *err);
