#include "report/markup.h"

#include "util/regex.h"
#include "util/text.h"

/* cmark takes no code span with more than 80 backticks, and lets 255 close any fence. */
#define BACKTICK_LIMIT 32

/*
 * Forges look for these in the rendered text, where backslashes are gone, but not in code: mentions,
 * addresses, links, references to issues and commits, emoji and mathematics.
 */
#define ACTIVE_WORD "(?i)[@#$]|://|www\\.|(?:mailto|xmpp):|[a-z]-[0-9]|[0-9a-f]{7}|:[-+\\w]++:|[!%&~][\\w\"]"

/* GitHub's runner obeys "::name::" at the start of a line, and "##[name]" anywhere; Azure's, "##vso[". */
static bool starts_command(struct span rest, bool line_start)
{
	return span_starts(rest, "##[") || span_starts(rest, "##vso[") ||
	       (line_start && span_starts(rest, "::"));
}

void markup_plain(struct buf *out, struct span text, size_t limit)
{
	AUTO_BUF printable = {0};
	bool line_start = true;
	size_t backticks = 0, end = out->len + limit;

	text_printable(&printable, text_head(text, limit + 1));
	for (struct span rest = buf_span(&printable); rest.len; rest = span_skip(rest, 1)) {
		unsigned char byte = (unsigned char)*rest.data;

		if (out->len >= end && (byte & 0xc0) != 0x80)
			break;
		backticks = byte == '`' ? backticks + 1 : 0;
		if (starts_command(rest, line_start) || backticks > BACKTICK_LIMIT) {
			buf_printf(out, "\\x%02x", byte);
			backticks = 0;
		} else {
			buf_putc(out, (char)byte);
		}
		/* The runner skips Unicode's spaces too. */
		line_start = byte == '\n' || (line_start && (isblank(byte) || byte >= 0x80));
	}
	if (out->len >= end || text.len > limit)
		buf_puts(out, "…");
}

static void add_one_line(struct buf *out, struct span text, size_t limit)
{
	AUTO_BUF plain = {0};

	markup_plain(&plain, text, limit);
	text_one_line(out, buf_span(&plain));
}

/* A run of backticks that is longer than any in `text`. */
static struct span fence_for(struct span text, size_t shortest)
{
	static const char backticks[] = "`````````````````````````````````";
	size_t len = shortest;

	_Static_assert(sizeof(backticks) == BACKTICK_LIMIT + 2, "one longer than the limit, and a NUL");
	for (size_t i = 0, run = 0; i < text.len; i++) {
		run = text.data[i] == '`' ? run + 1 : 0;
		len = MAX(len, run + 1);
	}
	return (struct span){backticks, len};
}

static void add_code(struct buf *out, struct span line)
{
	struct span fence = fence_for(line, 1);
	const char *padding = fence.len > 1 ? " " : "";

	if (!line.len)
		return;
	/* Two fences that touch would read as one. */
	if (span_ends(buf_span(out), "`"))
		buf_putc(out, ' ');
	buf_printf(out, "%.*s%s%.*s%s%.*s", SPAN_ARGS(fence), padding, SPAN_ARGS(line), padding,
		   SPAN_ARGS(fence));
}

void markup_code(struct buf *out, struct span text, size_t limit)
{
	AUTO_BUF line = {0};

	add_one_line(&line, text, limit);
	add_code(out, buf_span(&line));
}

/* The first word of a line may also begin a list, a rule or a GitLab quick action. */
static void add_escaped(struct buf *out, struct span word, bool first)
{
	for (size_t i = 0; i < word.len; i++) {
		unsigned char byte = (unsigned char)word.data[i];

		if (strchr("\\`*_[]<>&|~", byte) || (first && ispunct(byte)))
			buf_putc(out, '\\');
		first &= isdigit(byte) != 0;
		buf_putc(out, (char)byte);
	}
}

/* Takes the next word, or the next `span in backticks`, from `*rest`. */
static struct span next_piece(struct span *rest, bool *quoted)
{
	const char *closing = *rest->data == '`' ? memchr(rest->data + 1, '`', rest->len - 1) : NULL;
	size_t len = closing ? (size_t)(closing - rest->data) + 1 : 1 + strcspn(rest->data + 1, " `");
	struct span piece = span_head(*rest, len);

	*rest = span_skip(*rest, len);
	*quoted = closing != NULL;
	return closing ? span_skip(span_head(piece, len - 1), 1) : piece;
}

void markup_prose(struct buf *out, const char *text, size_t limit)
{
	AUTO_REGEX *active = regex_of(ACTIVE_WORD);
	AUTO_BUF line = {0};

	add_one_line(&line, span_trim(span_of(text)), limit);
	for (struct span rest = buf_span(&line); rest.len;) {
		bool quoted, first = !out->len || span_ends(buf_span(out), "\n");

		if (span_eat(&rest, " ")) {
			buf_puts(out, first ? "" : " ");
			continue;
		}
		struct span piece = next_piece(&rest, &quoted);

		/* An empty span would vanish, and join the harmless halves of a link. */
		if (quoted || regex_matches(active, piece))
			add_code(out, piece.len ? piece : span_of("``"));
		else
			add_escaped(out, piece, first);
	}
}

void markup_block(struct buf *out, const char *language, struct span text, size_t limit)
{
	AUTO_BUF plain = {0};

	markup_plain(&plain, text, limit);
	buf_end_line(&plain);
	struct span fence = fence_for(buf_span(&plain), 3);

	buf_printf(out, "%.*s%s\n%s%.*s\n\n", SPAN_ARGS(fence), language, buf_text(&plain), SPAN_ARGS(fence));
}

bool markup_keeps(struct span text, size_t limit)
{
	AUTO_BUF plain = {0};

	markup_plain(&plain, text, limit);
	return span_equal(buf_span(&plain), text);
}

/* Outside its strings JSON holds none of these, and inside them cJSON has escaped only the C0 controls. */
static void add_json(struct buf *out, struct span rest, bool in_comment)
{
	while (rest.len) {
		uint32_t code;
		size_t len = text_character(rest, &code);
		bool is_unsafe = starts_command(rest, false) ||
				 (code >= 0x7f && !markup_keeps(span_head(rest, len), 8));
		bool is_active = strchr("<>@#", *rest.data) || span_starts(rest, "--");

		if (is_unsafe || (in_comment && is_active))
			buf_printf(out, "\\u%04x", code);
		else
			buf_add(out, span_head(rest, len));
		rest = span_skip(rest, len);
	}
}

void markup_json(struct buf *out, const cJSON *json)
{
	AUTO_BUF printed = {0};

	json_print_pretty(&printed, json);
	add_json(out, buf_span(&printed), false);
}

void markup_json_in_comment(struct buf *out, const cJSON *json)
{
	AUTO_BUF printed = {0};

	json_print(&printed, json);
	add_json(out, buf_span(&printed), true);
}
