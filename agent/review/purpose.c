#include "agent/review/purpose.h"

#include "util/redact.h"
#include "util/text.h"

#define PULL_LIMIT (16 * KIB)

static void add_paragraph(struct buf *purpose, struct span text)
{
	if (span_trim(text).len)
		buf_printf(purpose, "%s%.*s", purpose->len ? "\n\n" : "", SPAN_ARGS(span_trim(text)));
}

int purpose_add(struct buf *purpose, struct span saved, const char *name, struct error *err)
{
	AUTO_BUF text = {0};
	AUTO_BUF repaired = {0};
	int status = text_decode(&text, saved, err);

	text_repair(&repaired, buf_span(&text));
	if (status < 0 || !span_equal(buf_span(&repaired), buf_span(&text)))
		return error_set(err, ERROR_INPUT, "%s is not text in UTF-8 or UTF-16; save it as UTF-8",
				 name);
	if (purpose->len + text.len > PURPOSE_LIMIT)
		return error_set(
			err, ERROR_INPUT,
			"with %s the context is larger than the limit of %zu KiB; give only what matters",
			name, PURPOSE_LIMIT / KIB);
	add_paragraph(purpose, buf_span(&text));
	return 0;
}

/* They hold a template's advice, or words that no person who reads the page would see. */
static void add_without_comments(struct buf *out, const char *text)
{
	for (const char *start, *end; (start = strstr(text, "<!--")) && (end = strstr(start, "-->"));) {
		buf_add(out, (struct span){text, (size_t)(start - text)});
		text = end + strlen("-->");
	}
	buf_puts(out, text);
}

void purpose_add_pull(struct buf *purpose, const char *title, const char *body)
{
	AUTO_BUF whole = {0};
	AUTO_BUF redacted = {0};
	AUTO_BUF clipped = {0};

	buf_printf(&whole, "%s\n\n", title ? title : "");
	add_without_comments(&whole, body ? body : "");
	/* Before it is cut, since half a secret does not look like one. */
	redact(&redacted, buf_span(&whole));
	text_clip(&clipped, buf_span(&redacted), PULL_LIMIT);
	add_paragraph(purpose, buf_span(&clipped));
}

char *purpose_prepare(struct span purpose)
{
	AUTO_BUF redacted = {0};
	AUTO_BUF printable = {0};

	redact(&redacted, purpose);
	text_printable(&printable, buf_span(&redacted));
	return printable.len ? buf_take(&printable) : NULL;
}
