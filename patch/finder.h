/* patch/finder.h: finds a run of lines in a file, without scanning the file for each run. */
#pragma once

#include "util/lines.h"

/* Each forgives all that the one before does. None looks at line endings or a BOM. */
enum likeness {
	LIKE_EXACT,
	LIKE_TRIMMED_END, /* also takes U+FFFD for a byte that is not UTF-8 */
	LIKE_TRIMMED,
	LIKE_FOLDED, /* takes ASCII for typographic dashes, quotes and spaces */
	LIKENESSES,
};

/* Set `lines` and leave the rest zero. Indexes are built when they are first needed. */
struct finder {
	const struct lines *lines;
	struct finder_level *levels[LIKENESSES];
	struct buf scratch[2];
};

#define AUTO_FINDER AUTO(finder_release) struct finder

/* Where the first few matches start. */
struct matches {
	size_t items[8];
	size_t len;
};

void finder_release(struct finder *finder);

/* Up to `limit` matches of `pattern`, which is not empty, that start at line `from` or later. */
struct matches finder_find(struct finder *finder, const struct lines *pattern, enum likeness likeness,
			   size_t from, size_t limit);

/* As finder_find, at the strictest likeness that has any match. */
struct matches finder_find_best(struct finder *finder, const struct lines *pattern, size_t from,
				size_t limit);

/* How many lines of `pattern` match, at LIKE_FOLDED, from line `at` on. */
size_t finder_agreement(struct finder *finder, const struct lines *pattern, size_t at);

/* Where the text most like `pattern` starts. False if nothing is like it. */
bool finder_nearest(struct finder *finder, const struct lines *pattern, size_t *at);
