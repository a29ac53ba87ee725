#include "util/span.h"

struct span span_of(const char *text)
{
	return text ? (struct span){text, strlen(text)} : (struct span){"", 0};
}

char *span_dup(struct span span)
{
	char *copy = xalloc(span.len + 1, 1);

	return span.len ? memcpy(copy, span.data, span.len) : copy;
}

bool span_equal(struct span a, struct span b)
{
	return a.len == b.len && (!a.len || memcmp(a.data, b.data, a.len) == 0);
}

bool span_is(struct span span, const char *text)
{
	return span_equal(span, span_of(text));
}

bool span_starts(struct span span, const char *prefix)
{
	return span_is(span_head(span, strlen(prefix)), prefix);
}

bool span_ends(struct span span, const char *suffix)
{
	size_t len = strlen(suffix);

	return span.len >= len && span_is(span_skip(span, span.len - len), suffix);
}

bool span_has(struct span span, struct span part)
{
	return !part.len || (span.len && memmem(span.data, span.len, part.data, part.len));
}

struct span span_head(struct span span, size_t len)
{
	return (struct span){span.data, MIN(len, span.len)};
}

struct span span_skip(struct span span, size_t len)
{
	len = MIN(len, span.len);
	return len ? (struct span){span.data + len, span.len - len} : span;
}

struct span span_trim_end(struct span span)
{
	while (span.len && isspace((unsigned char)span.data[span.len - 1]))
		span.len--;
	return span;
}

struct span span_trim(struct span span)
{
	while (span.len && isspace((unsigned char)*span.data))
		span = span_skip(span, 1);
	return span_trim_end(span);
}

bool span_eat(struct span *span, const char *prefix)
{
	if (!span_starts(*span, prefix))
		return false;
	*span = span_skip(*span, strlen(prefix));
	return true;
}

bool span_next(struct span *rest, char separator, struct span *field)
{
	if (!rest->len)
		return false;
	const char *end = memchr(rest->data, separator, rest->len);

	*field = span_head(*rest, end ? (size_t)(end - rest->data) : rest->len);
	*rest = span_skip(*rest, field->len + 1);
	return true;
}

bool span_next_line(struct span *rest, struct span *line)
{
	if (!span_next(rest, '\n', line))
		return false;
	if (span_ends(*line, "\r"))
		line->len--;
	return true;
}
