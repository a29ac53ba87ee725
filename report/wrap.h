/* report/wrap.h: fits untrusted text to a terminal's columns. */
#pragma once

#include "util/buf.h"

#define TERMINAL_WIDTH 80

/* The columns that printable text takes, or a few more: whatever may be a wide character counts as two. */
size_t wrap_width(struct span text);

/* The longest start of printable text that fits in `width` columns. */
struct span wrap_head(struct span text, size_t width);

/*
 * Appends the text, made printable, in lines of at most `width` columns, each but the first after `indent`. A
 * line ends after a clause if it can, or else after a word.
 */
void wrap_text(struct buf *out, const char *text, size_t width, const char *indent);
