/* patch/comparison.h: two versions of a file, laid out for writing a patch from them. */
#pragma once

#include "util/diff.h"

#define CONTEXT_LINES 3

struct version {
	struct lines lines;
	struct lines shown; /* the same lines, redacted */
	struct buf redacted;
};

struct comparison {
	struct version old, new;
	struct differences differences;
};

#define AUTO_COMPARISON AUTO(comparison_release) struct comparison

/* Old lines from `start` up to `end`, and the differences among them. */
struct extent {
	size_t start, end;
	const struct difference *items;
	size_t len;
};

struct extents {
	struct extent *items;
	size_t len;
};

#define AUTO_EXTENTS AUTO(array_release) struct extents

void comparison_release(struct comparison *comparison);

/* Borrows both versions. `written` is as in v4a_emit, and `split` is lines_split or lines_split_v4a. */
void comparison_make(struct comparison *out, struct span before, struct span after, struct span written,
		     void (*split)(struct lines *out, struct span bytes));

/* Whether redaction has changed a line. */
bool version_hides(const struct version *version, size_t line);

/* One difference, with no context. */
struct extent extent_of(const struct difference *difference);

/* Adds up to `count` lines on each side, but no line for which `stops_at`, if given, is true. */
struct extent extent_widen(struct extent extent, const struct version *old, size_t count,
			   bool (*stops_at)(const struct version *old, size_t line));

/* Appends the next extent, joined with those that it touches. */
void extents_add(struct extents *extents, struct extent extent);

/* Calls `write` for each redacted line of a hunk, with its ending; `sign` is ' ', '-' or '+'. */
void extent_write(struct buf *out, const struct extent *extent, const struct comparison *comparison,
		  void (*write)(struct buf *out, char sign, struct span line));
