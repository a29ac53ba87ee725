/*
 * repo/draft.h: cache entries that can be checked, and that lend their files to the next one.
 *
 * A seal is a digest of the name, mode, size and time of everything in an entry, kept in the entry's .git
 * folder with the labels of the files that it can lend. Checking it costs a stat for each file.
 */
#pragma once

#include "util/cache.h"
#include "util/hash.h"
#include "util/strvec.h"

#include <time.h>

/* An entry being made. */
struct draft {
	const char *folder;
	time_t stamp; /* the time for new files: in the past, and later than that of any that can be lent */
	struct cache_entry lender;
	struct strvec offered, labels;
};

/* Links the lender's file at `path` if it has this label, which must name the path and the content. */
bool draft_borrow(struct draft *draft, const char *path, const char *label);

/* Makes a new file, with the draft's stamp. Fails if anything is at `path`, even a link. */
int draft_write(const struct draft *draft, const char *path, struct span bytes, bool executable,
		struct error *err);

struct sealed_recipe {
	const char *store, *family; /* the entry is named after its family, whose latest member lends */
	struct digest key;
	int (*build)(void *context, struct draft *draft, struct error *err);
	void *context;
	const struct halt *halt;
};

/* Holds an entry that is as it was made, making it again if need be. All in it is world-readable. */
int sealed_obtain(struct cache_entry *out, struct digest *seal, const struct sealed_recipe *recipe,
		  struct error *err);
