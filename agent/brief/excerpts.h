/* agent/brief/excerpts.h: the lines that are chosen from a change's neighbours, within a number of bytes. */
#pragma once

#include "agent/brief/neighbours.h"
#include "agent/change/outline.h"

#define WHOLE_FILE ((struct stretch){0, SIZE_MAX})

struct excerpts {
	struct neighbours *files; /* borrowed */
	struct excerpt *items;	  /* one for each of them */
	ARRAY(size_t) order;	  /* of those that have lines, as they were first taken from */
	size_t room;
};

#define AUTO_EXCERPTS AUTO(excerpts_release) struct excerpts

void excerpts_start(struct excerpts *out, struct neighbours *files, size_t room);
void excerpts_release(struct excerpts *excerpts);

/* A file's outline. One that cannot be redacted has no lines. */
const struct outline *excerpts_outline(struct excerpts *excerpts, size_t file);

/* The bytes that these lines would add. A licence, or the middle of a long comment, is never shown. */
size_t excerpts_cost(struct excerpts *excerpts, size_t file, struct stretch lines);

/* Takes the lines if they add at most `most` bytes, and there is room for them all. */
bool excerpts_take(struct excerpts *excerpts, size_t file, struct stretch lines, size_t most);

bool excerpts_have(const struct excerpts *excerpts, size_t file, size_t line);

void excerpts_print(struct buf *out, const struct excerpts *excerpts);
