#include "agent/loop/loose_json.h"

#include "util/regex.h"

#define FENCE "```"

/* Fences, and the tags of chat templates: <tool_call>, <|call|>, [TOOL_CALLS]. */
static const char wrapping[] = "\\A(?:\\s|```\\w*|</?\\|?\\w+\\|?>|\\[TOOL_CALLS\\])++";

struct span without_fence(struct span text)
{
	struct span rest = span_trim(text), first;

	if (!span_starts(rest, FENCE) || !span_next(&rest, '\n', &first) || !span_ends(rest, FENCE))
		return text;
	rest.len -= strlen(FENCE);
	return span_starts(rest, FENCE) || span_has(rest, span_of("\n" FENCE)) ? text : rest;
}

static void skip_wrapping(struct span *rest)
{
	AUTO_FREE char *found = regex_first(*rest, wrapping);

	*rest = span_skip(*rest, span_of(found).len);
}

static char take(struct span *rest)
{
	char byte = *rest->data;

	*rest = span_skip(*rest, 1);
	return byte;
}

/* A backslash that escapes nothing, as in the pattern "\d", is meant as itself. */
static void copy_escape(struct buf *out, struct span *rest)
{
	if (span_eat(rest, "'"))
		buf_putc(out, '\'');
	else if (rest->len && strchr("\"\\/bfnrtu", *rest->data))
		buf_printf(out, "\\%c", take(rest));
	else
		buf_puts(out, "\\\\");
}

static void copy_string(struct buf *out, struct span *rest)
{
	char quote = take(rest);

	buf_putc(out, '"');
	while (rest->len) {
		char byte = take(rest);

		if (byte == quote) {
			buf_putc(out, '"');
			return;
		}
		if (byte == '\\')
			copy_escape(out, rest);
		else if (byte == '"' || (unsigned char)byte < ' ')
			buf_printf(out, "\\u%04x", (unsigned)byte);
		else
			buf_putc(out, byte);
	}
}

static void copy_word(struct buf *out, struct span *rest)
{
	struct span word = {rest->data};

	while (rest->len && (isalnum((unsigned char)*rest->data) || *rest->data == '_')) {
		take(rest);
		word.len++;
	}
	if (span_starts(span_trim(*rest), ":"))
		buf_printf(out, "\"%.*s\"", SPAN_ARGS(word));
	else if (span_is(word, "None"))
		buf_puts(out, "null");
	else if (span_is(word, "True") || span_is(word, "False"))
		buf_puts(out, *word.data == 'T' ? "true" : "false");
	else
		buf_add(out, word);
}

static bool closes(struct span rest)
{
	return span_starts(rest, "}") || span_starts(rest, "]");
}

/* Copies up to the bracket that closes the first, as strict JSON. False if there is none. */
static bool copy_value(struct buf *out, struct span *rest)
{
	long depth = 0;

	do {
		if (*rest->data == '"' || *rest->data == '\'') {
			copy_string(out, rest);
		} else if (isalpha((unsigned char)*rest->data)) {
			copy_word(out, rest);
		} else {
			char byte = take(rest);

			depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
			if (byte != ',' || !closes(span_trim(*rest)))
				buf_putc(out, byte);
		}
	} while (depth && rest->len);
	return !depth;
}

static bool is_cut_short(struct span text)
{
	AUTO_BUF unused = {0};

	skip_wrapping(&text);
	return (span_starts(text, "{") || span_starts(text, "[")) && !copy_value(&unused, &text);
}

cJSON *loose_json_next(struct span *rest)
{
	AUTO_BUF strict = {0};
	cJSON *value = NULL;

	skip_wrapping(rest);
	if (!span_starts(*rest, "{") && !span_starts(*rest, "["))
		return NULL;
	copy_value(&strict, rest);
	while (closes(*rest))
		take(rest);
	skip_wrapping(rest);
	if (!json_escapes_nul(buf_span(&strict)))
		json_parse(&value, buf_span(&strict), &(struct error){0});
	return value;
}

int loose_json_parse(cJSON **out, struct span text, struct error *err)
{
	if (json_escapes_nul(text))
		return error_set(err, ERROR_INPUT,
				 "JSON that holds a NUL; have your code make that byte itself");
	if (json_parse(out, text, err) == 0)
		return 0;
	if (is_cut_short(text))
		return error_set(err, ERROR_INPUT,
				 "JSON that ends inside a string or before its last bracket");
	AUTO_JSON *value = loose_json_next(&text);

	if (!value || text.len)
		return -1;
	*out = TAKE(value);
	return 0;
}
