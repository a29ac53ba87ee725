#include "patch/parse.h"

#include "patch/patch.h"
#include "util/path.h"
#include "util/regex.h"
#include "util/text.h"

#define BEGIN "*** Begin Patch"
#define END "*** End Patch"

struct parser {
	struct operations *out;
	struct operation *operation; /* the one being read */
	struct v4a_hunk *hunk;	     /* NULL between hunks */
	size_t line_number;
	size_t blanks; /* empty lines in an Add, which are content only if more follows */
	struct error *err;
};

void operations_release(struct operations *operations)
{
	EACH(operation, operations) {
		EACH(hunk, &operation->hunks)
			free(hunk->items);
		free(operation->hunks.items);
		free(operation->path);
		free(operation->move_to);
	}
	free(operations->items);
	buf_release(&operations->text);
	*operations = (struct operations){0};
}

static int refuse(const struct parser *parser, const char *why)
{
	const struct operation *operation = parser->operation;

	return error_set(parser->err, ERROR_INPUT, "%s%sline %zu of the patch: %s",
			 operation ? operation->path : "", operation ? ": " : "", parser->line_number, why);
}

static int close_hunk(struct parser *parser)
{
	const struct v4a_hunk *hunk = TAKE(parser->hunk);

	if (hunk && hunk->len == hunk->anchors)
		return refuse(parser, "the hunk before this has no lines; each starts with ' ', '-' or '+'");
	return 0;
}

static int close_operation(struct parser *parser)
{
	const struct operation *operation = parser->operation;

	if (close_hunk(parser) < 0)
		return -1;
	if (operation && operation->kind == OPERATION_UPDATE && !operation->hunks.len && !operation->move_to)
		return refuse(parser,
			      "the update before this has no hunk; give '@@' and the lines to change");
	parser->operation = NULL;
	parser->blanks = 0;
	return 0;
}

static int open_operation(struct parser *parser, enum operation_kind kind, struct span path)
{
	if (close_operation(parser) < 0)
		return -1;
	parser->operation = PUSH(parser->out);
	parser->operation->kind = kind;
	return path_confine(&parser->operation->path, path, parser->err);
}

static struct v4a_hunk *open_hunk(struct parser *parser)
{
	if (!parser->hunk)
		parser->hunk = PUSH(&parser->operation->hunks);
	return parser->hunk;
}

static void add_line(struct parser *parser, enum line_kind kind, struct span text)
{
	struct v4a_hunk *hunk = open_hunk(parser);

	/* In the file a lone CR ends a line, though it may have been shown as part of one. */
	for (struct span part;
	     kind != LINE_ADD && span_has(text, span_of("\r")) && span_next(&text, '\r', &part);)
		*PUSH(hunk) = (struct hunk_line){kind, part, part};
	*PUSH(hunk) = (struct hunk_line){kind, text, text};
}

/* "-5,10 +5,13 @@", and whatever git put after it. */
static bool is_range(struct span header)
{
	return span_eat(&header, "-") && header.len && isdigit((unsigned char)*header.data) &&
	       span_has(header, span_of(" +")) && span_has(header, span_of("@@"));
}

static int read_hunk_header(struct parser *parser, struct span header)
{
	if (parser->hunk && parser->hunk->len > parser->hunk->anchors)
		parser->hunk = NULL;
	struct v4a_hunk *hunk = open_hunk(parser);
	struct span words = span_trim(header);

	if (is_range(words)) {
		hunk->numbered = true;
	} else if (words.len && !span_is(words, "@@") && !span_is(words, "... @@")) {
		if (!span_eat(&header, " "))
			return refuse(parser,
				      "a hunk starts with '@@' alone, or '@@ ' and a line of the file");
		add_line(parser, LINE_ANCHOR, header);
		hunk->anchors = hunk->len;
	}
	return 0;
}

/* git's marker speaks of the side, old or new, of the line before it. */
static int read_no_newline(struct parser *parser)
{
	struct v4a_hunk *hunk = parser->hunk;

	if (!hunk || hunk->len == hunk->anchors)
		return refuse(parser, "'" NO_NEWLINE "' must follow the line that it speaks of");
	if (hunk->items[hunk->len - 1].kind != LINE_REMOVE)
		hunk->final_newline = NEWLINE_ABSENT;
	else if (hunk->final_newline == NEWLINE_AS_IT_WAS)
		hunk->final_newline = NEWLINE_PRESENT;
	return 0;
}

static int read_update_line(struct parser *parser, struct span line)
{
	struct operation *operation = parser->operation;
	struct span marker = span_trim_end(line);

	if (!operation->hunks.len && !operation->move_to && span_eat(&marker, "*** Move to: "))
		return path_confine(&operation->move_to, marker, parser->err);
	if (span_eat(&line, "@@"))
		return read_hunk_header(parser, line);
	if (parser->hunk && span_is(marker, "*** End of File")) {
		parser->hunk->at_end = true;
		return close_hunk(parser);
	}
	if (!line.len) {
		if (parser->hunk)
			add_line(parser, LINE_KEEP, line);
		return 0;
	}
	if (*line.data != LINE_KEEP && *line.data != LINE_REMOVE && *line.data != LINE_ADD)
		return refuse(parser,
			      "each line of a hunk starts with ' ' (keep), '-' (remove) or '+' (add)");
	if (!parser->hunk && operation->hunks.len)
		return refuse(parser, "after '*** End of File', a new hunk starts with '@@'");
	add_line(parser, (enum line_kind)line.data[0], span_skip(line, 1));
	return 0;
}

static int read_added_line(struct parser *parser, struct span line)
{
	if (!line.len) {
		parser->blanks++;
		return 0;
	}
	if (!span_eat(&line, "+"))
		return refuse(parser, "each line of a new file starts with '+'");
	for (; parser->blanks; parser->blanks--)
		add_line(parser, LINE_ADD, span_of(""));
	add_line(parser, LINE_ADD, line);
	return 0;
}

static int read_line(struct parser *parser, struct span line)
{
	static const char *const headers[] = {[OPERATION_ADD] = "*** Add File: ",
					      [OPERATION_DELETE] = "*** Delete File: ",
					      [OPERATION_UPDATE] = "*** Update File: "};
	const struct operation *operation = parser->operation;
	bool updating = operation && operation->kind == OPERATION_UPDATE;
	struct span marker =
		updating ? span_trim_end(line) : span_trim(line); /* there, a space means "keep" */

	for (size_t kind = 0; kind < COUNT(headers); kind++)
		if (span_eat(&marker, headers[kind]))
			return open_operation(parser, (enum operation_kind)kind, marker);
	if (span_is(marker, BEGIN) || span_is(marker, END))
		return refuse(parser, "put every file between one '" BEGIN "' and one '" END "'");
	if (span_is(marker, NO_NEWLINE))
		return read_no_newline(parser);
	if (updating)
		return read_update_line(parser, line);
	if (operation && operation->kind == OPERATION_ADD)
		return read_added_line(parser, line);
	if (!marker.len || (!operation && span_starts(marker, "*** Environment ID: ")))
		return 0;
	return refuse(parser,
		      "expected '*** Update File: ', '*** Add File: ' or '*** Delete File: ' and a path");
}

/* Each takes a line off one end of `*text`, passing over blank ones, and returns it trimmed. */
static struct span take_first(struct span *text)
{
	struct span line = {0};

	*text = span_trim(*text);
	span_next_line(text, &line);
	return span_trim(line);
}

static struct span take_last(struct span *text)
{
	struct span all = span_trim_end(*text);
	const char *newline = all.len ? memrchr(all.data, '\n', all.len) : NULL;

	*text = span_head(all, newline ? (size_t)(newline + 1 - all.data) : 0);
	return span_trim(span_skip(all, text->len));
}

/* Whether a line is the marker but for its stars, its spaces or its case. Such a line is safe to quote. */
static bool is_decorated(struct span line, const char *marker)
{
	AUTO_FREE char *pattern = xformat("(?i)\\A[*# ]{0,9}%s[*#: ]{0,9}\\z", marker + strlen("*** "));

	return !span_is(line, marker) && regex_test(line, pattern);
}

/* Leaves what is between the markers, which may stand in a Markdown fence or a here-document. */
static int unwrap(struct span *text, struct error *err)
{
	struct span first = take_first(text), last = take_last(text);

	if (span_starts(first, "```") && span_starts(last, "```")) {
		first = take_first(text);
		last = take_last(text);
	}
	if (span_has(first, span_of("<<")) && span_has(first, span_of("EOF")) && span_is(last, "EOF")) {
		first = take_first(text);
		last = take_last(text);
	}
	if (is_decorated(first, BEGIN) || is_decorated(last, END)) {
		bool at_start = is_decorated(first, BEGIN);

		return error_set(err, ERROR_INPUT, "the patch's %s line must be exactly '%s', and is '%.*s'",
				 at_start ? "first" : "last", at_start ? BEGIN : END,
				 SPAN_ARGS(at_start ? first : last));
	}
	if (!span_is(first, BEGIN))
		return error_set(err, ERROR_INPUT, "not a V4A patch: its first line must be '" BEGIN "'%s",
				 span_starts(first, "diff ") || span_starts(first, "--- ")
					 ? "; a unified diff is for `git apply`"
					 : "");
	if (!span_is(last, END))
		return error_set(err, ERROR_INPUT,
				 "the patch may be cut short: its last line must be '" END "'");
	return 0;
}

int operations_parse(struct operations *out, struct span patch, struct error *err)
{
	struct parser parser = {.out = out, .line_number = 1, .err = err};

	if (patch.len > PATCH_LIMIT)
		return error_set(err, ERROR_INPUT, "the patch is larger than the limit of %zu MiB; split it",
				 PATCH_LIMIT / MIB);
	if (text_decode(&out->text, patch, err) < 0)
		return error_set(err, ERROR_INPUT, "cannot read the patch: %s", err->message);
	if (span_has(span_head(buf_span(&out->text), 2), (struct span){"", 1}))
		return error_set(
			err, ERROR_INPUT,
			"cannot read the patch: it is binary, UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8");
	/* A lone CR may be part of a line, except in a patch that has no other line endings. */
	if (!span_has(span_trim(buf_span(&out->text)), span_of("\n")))
		for (size_t i = 0; i < out->text.len; i++)
			if (out->text.data[i] == '\r')
				out->text.data[i] = '\n';
	struct span body = buf_span(&out->text);

	if (unwrap(&body, err) < 0)
		return -1;
	for (const char *at = buf_text(&out->text); at < body.data; at++)
		parser.line_number += *at == '\n';
	for (struct span line; span_next_line(&body, &line); parser.line_number++)
		if (read_line(&parser, line) < 0)
			return -1;
	if (close_operation(&parser) < 0)
		return -1;
	return out->len ? 0 : error_set(err, ERROR_INPUT, "the patch is empty: it names no file");
}
