#include "report/wrap.h"

#include "report/markup.h"
#include "util/text.h"

/* Measures the first character, and drops it from the text. */
static size_t take_character(struct span *text)
{
	uint32_t code = 0;
	size_t length = text_character(*text, &code);
	bool is_punctuation = code >= 0x2000 && code < 0x2300;

	*text = span_skip(*text, MAX(length, 1));
	return code < 0x1100 || is_punctuation || code == U'★' ? 1 : 2;
}

size_t wrap_width(struct span text)
{
	size_t width = 0;

	while (text.len)
		width += take_character(&text);
	return width;
}

struct span wrap_head(struct span text, size_t width)
{
	size_t used = 0;

	for (struct span rest = text; rest.len;) {
		size_t fitting = text.len - rest.len;

		used += take_character(&rest);
		if (used > width)
			return span_head(text, fitting);
	}
	return text;
}

/* For the space at `end`. An aside in brackets counts as one clause. */
static bool ends_clause(struct span text, size_t end)
{
	const char *opened = memrchr(text.data, '(', end), *closed = memrchr(text.data, ')', end);

	if (opened && (!closed || closed < opened))
		return false;
	return strchr(".,:;", text.data[end - 1]) || span_starts(span_skip(text, end), " (");
}

static struct span first_line(struct span text, size_t width)
{
	struct span line = wrap_head(text, width);
	size_t word = 0;

	if (line.len == text.len)
		return line;
	for (size_t end = line.len; end > 0; end--) {
		if (text.data[end] != ' ')
			continue;
		if (ends_clause(text, end) && end > line.len / 3)
			return span_head(text, end);
		word = MAX(word, end);
	}
	return word ? span_head(text, word) : line;
}

void wrap_text(struct buf *out, const char *text, size_t width, const char *indent)
{
	AUTO_BUF printable = {0};
	const char *margin = "";

	text_one_line(&printable, span_of(text));
	for (struct span rest = buf_span(&printable); rest.len; margin = indent) {
		struct span line = first_line(rest, width - strlen(margin));

		/* A break may bring to the start of a line what a CI runner would obey there. */
		buf_puts(out, margin);
		markup_plain(out, line, MIB);
		buf_putc(out, '\n');
		rest = span_trim(span_skip(rest, line.len));
	}
}
