#include "agent/change/source.h"

#include "util/redact.h"
#include "util/text.h"

void source_release(struct source *source)
{
	buf_release(&source->plain);
	buf_release(&source->redacted);
	free(source->lines.items);
	free(source->numbers.items);
	*source = (struct source){0};
}

static bool is_crlf_throughout(struct span text)
{
	bool any = false;

	for (const char *at = text.data, *end = at + text.len; (at = memchr(at, '\n', (size_t)(end - at)));
	     at++) {
		if (at == text.data || at[-1] != '\r')
			return false;
		any = true;
	}
	return any;
}

void source_decode(struct source *out, struct span saved)
{
	out->form.bom = span_starts(saved, "\xef\xbb\xbf");
	out->form.utf16 = span_starts(saved, "\xff\xfe") || span_starts(saved, "\xfe\xff");
	if (text_decode(&out->plain, saved, &(struct error){0}) < 0) {
		out->form.utf16 = false;
		buf_set_len(&out->plain, 0);
		buf_add(&out->plain, saved);
	}
	out->form.crlf = is_crlf_throughout(buf_span(&out->plain));
	if (!out->form.crlf)
		return;
	char *text = out->plain.data;
	size_t kept = 0;

	for (size_t i = 0; i < out->plain.len; i++)
		if (text[i] != '\r' || text[i + 1] != '\n')
			text[kept++] = text[i];
	buf_set_len(&out->plain, kept);
}

bool source_redact(struct source *source)
{
	struct span line;
	size_t count = 0;

	redact(&source->redacted, buf_span(&source->plain));
	for (struct span rest = buf_span(&source->redacted); span_next(&rest, '\n', &line);)
		*PUSH(&source->lines) = line;
	for (struct span rest = buf_span(&source->plain); span_next(&rest, '\n', &line);)
		count++;
	return count == source->lines.len;
}

void source_print(struct buf *out, const struct source *source, size_t line, char mark, size_t limit)
{
	struct span whole = source->lines.items[line], text = text_head(whole, limit);

	if (mark != '-')
		buf_printf(out, "%zu", source->numbers.len ? source->numbers.items[line] : line + 1);
	buf_putc(out, mark);
	buf_putc(out, '|');
	text_printable(out, text);
	if (text.len < whole.len)
		buf_printf(out, "[... %zu more bytes]", whole.len - text.len);
	buf_putc(out, '\n');
}

void source_print_path(struct buf *out, const char *path)
{
	AUTO_BUF shown = {0};

	text_one_line(&shown, span_of(path));
	if (streq(buf_text(&shown), path) && *path != '"') {
		buf_puts(out, path);
		return;
	}
	buf_putc(out, '"');
	for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
		if (*at == '\t' || *at == '\n')
			buf_puts(out, *at == '\t' ? "\\t" : "\\n");
		else if (*at < ' ' || *at > '~')
			buf_printf(out, "\\%03o", *at);
		else
			buf_printf(out, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
	}
	buf_putc(out, '"');
}
