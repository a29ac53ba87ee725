/* agent/change/source.h: a text file as numbered lines, with its secrets redacted. */
#pragma once

#include "util/buf.h"
#include "util/error.h"

/* How a file was saved. The lines show none of it. */
struct source_form {
	bool utf16, bom, crlf;
};

struct source {
	struct source_form form;
	struct buf plain;    /* UTF-8 if it was UTF-16, with LF if it was CRLF throughout; not redacted */
	struct buf redacted; /* the same, line for line */
	ARRAY(struct span) lines; /* of `redacted`, without their LF */
	ARRAY(size_t) numbers;	  /* for code taken from a notebook: the file's line that holds each line */
};

#define AUTO_SOURCE AUTO(source_release) struct source

void source_release(struct source *source);

/* Fills `form` and `plain`, which is cheap. */
void source_decode(struct source *out, struct span saved);

/* Fills the rest, from the whole text at once. False if it could not be searched for secrets. */
bool source_redact(struct source *source);

/* Appends "NUMBER<mark>|text", with at most `limit` bytes of text. A mark of '-' stands with no number. */
void source_print(struct buf *out, const struct source *source, size_t line, char mark, size_t limit);

/* Appends a path as it is or, if that could be misread, in quotes with C's escapes. */
void source_print_path(struct buf *out, const char *path);
