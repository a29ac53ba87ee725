#include "util/lines.h"

/* The first `byte` from `at` on, or `end`. */
static const char *find(const char *at, const char *end, char byte)
{
	const char *found = memchr(at, byte, (size_t)(end - at));

	return found ? found : end;
}

static void split(struct lines *out, struct span bytes, bool at_cr)
{
	if (!bytes.len)
		return;
	const char *at = bytes.data, *end = at + bytes.len;
	const char *lf = find(at, end, '\n'), *cr = at_cr ? find(at, end, '\r') : end;

	while (at < end) {
		lf = lf < at ? find(at, end, '\n') : lf;
		cr = cr < at ? find(at, end, '\r') : cr;
		const char *last = cr + 1 < lf ? cr : MIN(lf, end - 1);

		*PUSH(out) = (struct span){at, (size_t)(last + 1 - at)};
		at = last + 1;
	}
}

void lines_split(struct lines *out, struct span bytes)
{
	split(out, bytes, false);
}

void lines_split_v4a(struct lines *out, struct span bytes)
{
	split(out, bytes, true);
}

struct span lines_range(const struct lines *lines, size_t first, size_t count)
{
	if (!lines->len)
		return span_of("");
	if (first == lines->len)
		return span_skip(lines->items[first - 1], SIZE_MAX);
	const char *start = lines->items[first].data;
	const char *end = count ? span_skip(lines->items[first + count - 1], SIZE_MAX).data : start;

	return (struct span){start, (size_t)(end - start)};
}

const char *lines_ending(const struct lines *lines)
{
	static const char *const endings[] = {"\n", "\r\n", "\r"};
	size_t counts[COUNT(endings)] = {0}, best = 0;

	/* Whichever reaches the highest count first wins. */
	EACH(line, lines) {
		size_t len = line->len - line_text(*line).len;
		size_t kind = line->data[line->len - 1] == '\r' ? 2 : len - 1;

		if (len && ++counts[kind] > counts[best])
			best = kind;
	}
	return endings[best];
}

bool lacks_final_newline(struct span bytes)
{
	return bytes.len && line_text(bytes).len == bytes.len;
}
