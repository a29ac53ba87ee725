/* patch/indent.h: fits the added lines of a hunk that matched the file only by ignoring indentation. */
#pragma once

#include "patch/locate.h"

/* The blanks that start a line. */
struct span indent_of(struct span line);

/*
 * Re-indents `added`, which holds the hunk's added lines, each followed by LF. Refuses where it would guess.
 */
int indent_added(struct buf *added, const struct place *place, const struct lines *file, struct error *err);
