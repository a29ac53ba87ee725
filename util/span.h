/* util/span.h: borrowed bytes, which may hold NUL and broken UTF-8. */
#pragma once

#include "util/base.h"

struct span {
	const char *data;
	size_t len;
};

/* The two arguments of printf's "%.*s". */
#define SPAN_ARGS(span) (int)(span).len, (span).data

/* NULL gives the empty span. */
struct span span_of(const char *text);

/* A copy with a NUL after it; the caller frees it. */
char *span_dup(struct span span);

bool span_equal(struct span a, struct span b);
bool span_is(struct span span, const char *text);
bool span_starts(struct span span, const char *prefix);
bool span_ends(struct span span, const char *suffix);
bool span_has(struct span span, struct span part);

/* At most the first `len` bytes; all but the first `len` bytes. */
struct span span_head(struct span span, size_t len);
struct span span_skip(struct span span, size_t len);

/* Without ASCII white space at the end; at either end. */
struct span span_trim_end(struct span span);
struct span span_trim(struct span span);

/* Drops `prefix` from `*span`, if it starts so. */
bool span_eat(struct span *span, const char *prefix);

/* Moves what precedes the next `separator` from `*rest` to `*field`. False once `*rest` is empty. */
bool span_next(struct span *rest, char separator, struct span *field);

/* As span_next for lines, without their LF or CRLF. */
bool span_next_line(struct span *rest, struct span *line);
