/* util/lines.h: a file as borrowed lines, each with its ending. */
#pragma once

#include "util/buf.h"

#define BOM "\xef\xbb\xbf"
#define REPLACEMENT "\xef\xbf\xbd"

struct lines {
	struct span *items;
	size_t len;
};

#define AUTO_LINES AUTO(array_release) struct lines

/* As git counts: a line ends at LF. */
void lines_split(struct lines *out, struct span bytes);

/* As V4A counts: a lone CR ends a line too. */
void lines_split_v4a(struct lines *out, struct span bytes);

/* The bytes of `count` lines from `first` on. */
struct span lines_range(const struct lines *lines, size_t first, size_t count);

/* The commonest ending; LF if there is none. */
const char *lines_ending(const struct lines *lines);

/* Whether there is a last line, and it has no ending. */
bool lacks_final_newline(struct span bytes);

/* A line without its ending. */
static inline struct span line_text(struct span line)
{
	line.len -= line.len && line.data[line.len - 1] == '\n';
	line.len -= line.len && line.data[line.len - 1] == '\r';
	return line;
}
