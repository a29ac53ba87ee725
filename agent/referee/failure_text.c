#include "agent/referee/failure_text.h"

#include "util/redact.h"
#include "util/text.h"

#define CONTEXT_BYTES 6
#define QUOTATION_LIMIT 50
#define SHORTEST_LIKENESS 4

/* The text with what surrounds it in the proof's source. Only an echo of the source has that too. */
struct quotations {
	struct quotation {
		struct span before, after;
	} * items;
	size_t len;
};

/* Finds `text` in `whole` from `*offset` on, and gives what lies on either side of it. */
static bool next_place(struct quotation *out, struct span whole, struct span text, size_t *offset)
{
	struct span rest = span_skip(whole, *offset);
	const char *at = rest.len && text.len ? memmem(rest.data, rest.len, text.data, text.len) : NULL;

	if (!at)
		return false;
	size_t start = (size_t)(at - whole.data);

	*out = (struct quotation){span_head(whole, start), span_skip(whole, start + text.len)};
	*offset = start + 1;
	return true;
}

static struct span tail(struct span text, size_t len)
{
	return span_skip(text, text.len - MIN(len, text.len));
}

/* A traceback shows one line of source, and indents it in its own way. */
static void add_quotations(struct quotations *out, struct span source, struct span text)
{
	for (struct span line; span_next_line(&source, &line);) {
		struct quotation place;

		for (size_t at = 0;
		     out->len < QUOTATION_LIMIT && next_place(&place, span_trim(line), text, &at);)
			*PUSH(out) = (struct quotation){tail(place.before, CONTEXT_BYTES),
							span_head(place.after, CONTEXT_BYTES)};
	}
}

static void find_quotations(struct quotations *out, const struct finding *finding, struct span text)
{
	add_quotations(out, span_of(finding->test_command), text);
	EACH(file, &finding->proof) {
		add_quotations(out, span_of(file->path), text);
		add_quotations(out, buf_span(&file->after.bytes), text);
	}
}

static bool is_echo(const struct quotation *place, const struct quotations *quotations)
{
	EACH(own, quotations)
		if (own->before.len + own->after.len &&
		    span_equal(tail(place->before, own->before.len), own->before) &&
		    span_equal(span_head(place->after, own->after.len), own->after))
			return true;
	return false;
}

static bool is_printed(const struct finding *finding, struct span output, struct span text)
{
	AUTO(array_release) struct quotations quotations = {0};
	struct quotation place;

	find_quotations(&quotations, finding, text);
	for (size_t at = 0; next_place(&place, output, text, &at);)
		if (!is_echo(&place, &quotations))
			return true;
	return false;
}

/* The model quotes output as it was shown it: redacted, as UTF-8, and perhaps with other line endings. */
bool failure_text_is_shown(const struct finding *finding, struct span output, int status)
{
	AUTO_FREE char *redacted = redact_dup(finding->failure_text);
	struct span text = span_of(finding->failure_text);
	AUTO_BUF plain = {0};

	for (struct span rest = output, line; span_next_line(&rest, &line);) {
		text_repair(&plain, line);
		buf_putc(&plain, '\n');
	}
	if (is_printed(finding, buf_span(&plain), text) ||
	    is_printed(finding, buf_span(&plain), span_of(redacted)) || is_printed(finding, output, text))
		return true;
	/* A crash may print nothing at all. Only the whole number counts: status 139 is not status 1. */
	buf_printf(&plain, "exit status %d", status);
	AUTO_FREE char *ending = span_dup(span_trim_end(text));

	return *ending && span_ends(buf_span(&plain), ending);
}

bool failure_text_is_in_proof(const struct finding *finding)
{
	AUTO(array_release) struct quotations quotations = {0};

	find_quotations(&quotations, finding, span_trim(span_of(finding->failure_text)));
	return quotations.len;
}

/* Text without what printers of values disagree on, and where each byte that is left came from. */
struct gist {
	struct buf text;
	ARRAY(size_t) origins;
};

static void gist_release(struct gist *gist)
{
	buf_release(&gist->text);
	array_release(&gist->origins);
}

static struct gist gist_of(struct span text)
{
	struct gist gist = {0};

	for (size_t i = 0; i < text.len; i++) {
		if (strchr(" \t\r\n'\"`\\", text.data[i]))
			continue;
		buf_putc(&gist.text, (char)tolower((unsigned char)text.data[i]));
		*PUSH(&gist.origins) = i;
	}
	return gist;
}

char *failure_text_respell(const struct finding *finding, struct span output)
{
	AUTO(gist_release) struct gist wanted = gist_of(span_of(finding->failure_text));
	AUTO(gist_release) struct gist printed = gist_of(output);
	struct quotation place;

	if (wanted.text.len < SHORTEST_LIKENESS || !printed.origins.items)
		return NULL;
	for (size_t at = 0; next_place(&place, buf_span(&printed.text), buf_span(&wanted.text), &at);) {
		const size_t *origins = printed.origins.items + place.before.len;
		struct span spelling =
			span_skip(span_head(output, origins[wanted.text.len - 1] + 1), *origins);

		if (is_printed(finding, output, spelling))
			return span_dup(spelling);
	}
	return NULL;
}
