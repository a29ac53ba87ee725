/*
 * repo/draft.h: makes a snapshot's folder in the cache, linking the files that the previous one already has.
 *
 * Each folder keeps, in its .git, a label for every file that the next may link.
 */
#pragma once

#include "util/cache.h"
#include "util/hash.h"
#include "util/strvec.h"

/* A folder that is being made. */
struct draft {
	const char *folder;
	time_t stamp; /* the time for new files: in the past, and later than that of any that can be linked */
	struct cache_entry previous;
	struct strvec previous_labels, labels;
};

/*
 * Links the previous folder's file at `path` if it has this label, which must name the path and the content.
 */
bool draft_link(struct draft *draft, const char *path, const char *label);

/* Makes a new file, with the draft's stamp. Fails if anything is at `path`, even a link. */
int draft_write(const struct draft *draft, const char *path, struct span bytes, bool executable,
		struct error *err);

/* A file of strings, written to a draft and read from the finished folder. */
int draft_write_list(const struct draft *draft, const char *path, const struct strvec *list,
		     struct error *err);
int draft_read_list(struct strvec *out, const char *folder, const char *path, struct error *err);

struct draft_recipe {
	const char *store, *family; /* files are linked from the latest folder of the same family */
	struct digest key;
	int (*build)(void *context, struct draft *draft, struct error *err);
	void *context;
	const struct halt *halt;
};

/* As seal_obtain, with a strict seal. Everything in the folder is world-readable. */
int draft_obtain(struct cache_entry *out, struct digest *digest, const struct draft_recipe *recipe,
		 struct error *err);
