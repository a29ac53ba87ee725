#include "util/text.h"

#include <iconv.h>

#define REPLACEMENT "\xef\xbf\xbd"

static bool is_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

size_t text_character(struct span text, uint32_t *code)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	unsigned char lead = (unsigned char)text.data[0];
	size_t len = lead < 0x80   ? 1
		     : lead < 0xc0 ? 0
		     : lead < 0xe0 ? 2
		     : lead < 0xf0 ? 3
		     : lead < 0xf8 ? 4
				   : 0;

	*code = lead;
	if (len <= 1 || len > text.len)
		return len == 1;
	*code &= 0xffU >> (len + 1);
	for (size_t i = 1; i < len; i++) {
		if (!is_continuation(text.data[i]))
			return 0;
		*code = *code << 6 | ((unsigned char)text.data[i] & 0x3fU);
	}
	bool surrogate = *code >= 0xd800 && *code <= 0xdfff;

	return *code < smallest[len] || *code > 0x10ffff || surrogate ? 0 : len;
}

void text_repair(struct buf *out, struct span bytes)
{
	size_t good = 0;

	while (good < bytes.len) {
		uint32_t code;
		size_t len = text_character(span_skip(bytes, good), &code);

		if (len && code) {
			good += len;
			continue;
		}
		buf_add(out, span_head(bytes, good));
		buf_puts(out, REPLACEMENT);
		bytes = span_skip(bytes, good + 1);
		good = 0;
	}
	buf_add(out, bytes);
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static void add_printable(struct buf *out, struct span bytes, bool one_line)
{
	while (bytes.len) {
		if (span_starts(bytes, "\r\n"))
			bytes = span_skip(bytes, 1);
		uint32_t code;
		size_t len = text_character(bytes, &code);

		if (!len)
			buf_puts(out, REPLACEMENT);
		else if (code == '\n' || code == '\t')
			buf_putc(out, (char)(one_line ? ' ' : code));
		else if (is_control(code))
			buf_printf(out, code < 0x100 ? "\\x%02x" : "\\u%04x", code);
		else
			buf_add(out, span_head(bytes, len));
		bytes = span_skip(bytes, MAX(len, 1));
	}
}

void text_printable(struct buf *out, struct span bytes)
{
	add_printable(out, bytes, false);
}

void text_one_line(struct buf *out, struct span bytes)
{
	add_printable(out, bytes, true);
}

/* A link or a title: it runs to BEL or to ESC and a backslash, and never past its line. */
static void skip_command(struct span *bytes)
{
	while (bytes->len && !strchr("\a\033\n", *bytes->data))
		*bytes = span_skip(*bytes, 1);
	if (!span_eat(bytes, "\a"))
		span_eat(bytes, "\033\\");
}

void text_strip_escapes(struct buf *out, struct span bytes)
{
	for (struct span plain; span_next(&bytes, '\033', &plain);) {
		buf_add(out, plain);
		if (span_eat(&bytes, "]")) {
			skip_command(&bytes);
			continue;
		}
		if (!span_eat(&bytes, "[") && !span_eat(&bytes, "("))
			continue;
		while (bytes.len && *bytes.data >= 0x20 && *bytes.data < 0x40)
			bytes = span_skip(bytes, 1);
		if (bytes.len && *bytes.data >= 0x40)
			bytes = span_skip(bytes, 1);
	}
}

struct span text_head(struct span text, size_t limit)
{
	for (int back = 0; back < 3 && limit && limit < text.len && is_continuation(text.data[limit]); back++)
		limit--;
	return span_head(text, limit);
}

void text_clip(struct buf *out, struct span text, size_t limit)
{
	if (text.len <= limit) {
		buf_add(out, text);
		return;
	}
	struct span head = text_head(text, limit / 3);
	struct span tail = span_skip(text, text_head(text, text.len - (limit - limit / 3)).len);

	buf_add(out, head);
	buf_printf(out, "\n[... %zu bytes left out ...]\n", text.len - head.len - tail.len);
	buf_add(out, tail);
}

void text_shell_word(struct buf *out, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/.,:@%";

	if (*word && !word[strspn(word, plain)]) {
		buf_puts(out, word);
		return;
	}
	buf_putc(out, '\'');
	for (; *word; word++)
		buf_add(out, *word == '\'' ? span_of("'\\''") : (struct span){word, 1});
	buf_putc(out, '\'');
}

int text_decode(struct buf *out, struct span saved, struct error *err)
{
	if (!span_starts(saved, "\xff\xfe") && !span_starts(saved, "\xfe\xff")) {
		span_eat(&saved, "\xef\xbb\xbf");
		buf_add(out, saved);
		return 0;
	}
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t room = saved.len * 2;
	char *from = (char *)saved.data, *to = buf_reserve(out, room);
	size_t status = iconv(converter, &from, &saved.len, &to, &room);

	if ((intptr_t)converter != -1)
		iconv_close(converter);
	buf_set_len(out, (size_t)(to - out->data));
	if (status == (size_t)-1)
		return error_set(err, ERROR_INPUT, "it starts as UTF-16 but is not; save it as UTF-8");
	return 0;
}
