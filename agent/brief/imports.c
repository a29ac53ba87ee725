#include "agent/brief/imports.h"

#define IMPORT_LIMIT 50 /* on one line */

/* Whether a byte can be part of a path. Those of other scripts can, unless is_wide_punctuation says not. */
static bool is_in_path(char byte)
{
	return (unsigned char)byte > ' ' && !strchr("\"#'()*,:;<>?[]`|!", byte);
}

/* Dashes and curly quotes, and the punctuation of Chinese and Japanese, which no space precedes. */
static bool is_wide_punctuation(struct span text)
{
	return span_starts(text, "\xe2\x80") || span_starts(text, "\xe3\x80") ||
	       span_starts(text, "\xef\xbc");
}

static void take_path(struct strvec *out, struct span *rest, bool in_italics)
{
	AUTO_BUF path = {0};

	while (rest->len && !is_wide_punctuation(*rest)) {
		if (span_starts(*rest, "\\ ") || span_starts(*rest, "\\_"))
			*rest = span_skip(*rest, 1);
		else if (!is_in_path(*rest->data))
			break;
		buf_putc(&path, *rest->data);
		*rest = span_skip(*rest, 1);
	}
	while (ends_with(buf_text(&path), ".") || (in_italics && ends_with(buf_text(&path), "_")))
		buf_set_len(&path, path.len - 1);
	if (path.len && out->len < IMPORT_LIMIT && !strvec_has(out, path.data))
		strvec_adopt(out, buf_take(&path));
}

/* The run of `byte` with which `text` starts. */
static struct span run_of(struct span text, char byte)
{
	size_t len = 0;

	while (len < text.len && text.data[len] == byte)
		len++;
	return span_head(text, len);
}

/* Passes a code span, or only its opening if the line never closes it. */
static void pass_code(struct span *rest)
{
	struct span opening = run_of(*rest, '`');

	*rest = span_skip(*rest, opening.len);
	const char *closing = memmem(rest->data, rest->len, opening.data, opening.len);

	if (closing)
		*rest = span_skip(*rest, (size_t)(closing - rest->data) + opening.len);
}

static void find_in_line(struct strvec *out, struct span line)
{
	struct span alone = span_trim(line), words = alone, first;

	/* A path that is alone on its line may have spaces, as in "@docs/Style Guide.md". */
	if (span_next(&words, ' ', &first) && span_eat(&alone, "@") && span_ends(words, ".md") &&
	    !span_has(first, span_of(".md")) && !span_ends(first, "\\"))
		strvec_adopt(out, span_dup(alone));
	for (struct span rest = line; rest.len;) {
		unsigned char before = rest.data > line.data ? (unsigned char)rest.data[-1] : ' ';

		if (*rest.data == '`')
			pass_code(&rest);
		else if (!isalnum(before) && !strchr("\\/", before) && span_eat(&rest, "@"))
			take_path(out, &rest, before == '_');
		else
			rest = span_skip(rest, 1);
	}
}

/* The three or more backticks or tildes with which a line opens or closes a block, or else nothing. */
static struct span fence_of(struct span line)
{
	line = span_trim(line);
	struct span fence = run_of(line, span_starts(line, "~") ? '~' : '`');
	bool is_span = span_has(span_skip(line, fence.len), span_of("`"));

	return span_head(fence, fence.len < 3 || is_span ? 0 : fence.len);
}

void imports_find(struct strvec *out, struct span line, struct span *open_fence)
{
	struct span fence = fence_of(line);

	if (open_fence->len && span_equal(span_head(fence, open_fence->len), *open_fence))
		open_fence->len = 0;
	else if (!open_fence->len && fence.len)
		*open_fence = fence;
	else if (!open_fence->len)
		find_in_line(out, line);
}
