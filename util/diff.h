/* util/diff.h: which lines differ between two versions of a file, as libgit2 finds them. */
#pragma once

#include "util/lines.h"

/* A run of lines replaced by another. The spans borrow from the two versions, line endings included. */
struct difference {
	size_t old_line, old_count; /* lines count from 0 */
	size_t new_line, new_count;
	struct span removed, added;
};

/* In ascending order, with at least one unchanged line between any two. */
struct differences {
	struct difference *items;
	size_t len;
};

#define AUTO_DIFFERENCES AUTO(array_release) struct differences

/* `out` must be empty. Lines end at LF. */
void diff_lines(struct differences *out, struct span before, struct span after);

/* As diff_lines, for versions that are already split, whatever ends their lines. */
void diff_split_lines(struct differences *out, const struct lines *before, const struct lines *after);
