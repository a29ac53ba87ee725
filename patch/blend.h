/*
 * patch/blend.h: merges two versions of a file that collide by lines, where a person would see no conflict.
 */
#pragma once

#include "util/buf.h"

/* Appends the merge, by the rules of edits_blend. False on a conflict. */
bool blend_lines(struct buf *out, struct span base, struct span ours, struct span theirs);
