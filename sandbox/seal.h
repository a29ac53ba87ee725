/* sandbox/seal.h: cache entries that can tell when they have been damaged. */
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
