#include "report/timeline.h"

#include "agent/record/trail.h"
#include "util/text.h"

#define LINE_LIMIT 110
#define OUTPUT_LINES 3

static const char *text_at(const cJSON *object, const char *key)
{
	return json_text(object, key) ? json_text(object, key) : "";
}

/* Every line starts with words of ours, and ends at the limit. */
static PRINTF(3, 4) void add_line(struct buf *out, const char *lead, const char *format, ...)
{
	AUTO_BUF text = {0};

	BUF_ADD_FORMATTED(&text, format);
	buf_puts(out, lead);
	text_one_line(out, span_trim_end(text_head(buf_span(&text), LINE_LIMIT)));
	buf_puts(out, text.len > LINE_LIMIT ? "…\n" : "\n");
}

#define UNDER "                   "

static void add_output(struct buf *out, const char *output, bool from_end)
{
	struct span all = span_trim(span_of(output)), line;
	size_t count = 0, index = 0;

	for (struct span rest = all; span_next_line(&rest, &line);)
		count++;
	size_t first = from_end && count > OUTPUT_LINES ? count - OUTPUT_LINES : 0;

	for (; span_next_line(&all, &line); index++)
		if (index >= first && index < first + OUTPUT_LINES)
			add_line(out, UNDER "│ ", "%.*s", SPAN_ARGS(line));
	if (count > OUTPUT_LINES)
		add_line(out, UNDER "│ ", "(%zu lines in all)", count);
}

static void add_call(struct buf *out, const cJSON *item)
{
	AUTO_JSON *arguments = NULL;
	const char *gist = NULL;

	json_parse(&arguments, span_of(json_text(item, "arguments")), &(struct error){0});
	for (const char *const *key = STRINGS("title", "command", "summary"); *key && !gist; key++)
		gist = json_text(arguments, *key);
	add_line(out, UNDER "→ ", "%s: %s", text_at(item, "name"), gist ? gist : text_at(item, "arguments"));
}

static void describe_reply(struct buf *out, const char *lead, const cJSON *event)
{
	const cJSON *usage = json_get(event, "usage"), *items = json_get(event, "output"), *item;

	add_line(out, lead, "%d tokens in, %d out", json_int(usage, "input_tokens", 0),
		 json_int(usage, "output_tokens", 0));
	cJSON_ArrayForEach(item, items) {
		if (streq(json_text(item, "type"), "function_call"))
			add_call(out, item);
		else if (streq(json_text(item, "type"), "message"))
			add_output(out, json_text(cJSON_GetArrayItem(json_get(item, "content"), 0), "text"),
				   false);
	}
}

static void describe_command(struct buf *out, const char *lead, const cJSON *event)
{
	int status = json_int(event, "exit", 0);

	add_line(out, lead, "%s on %s, %s %d in %.1f s: %s", text_at(event, "purpose"),
		 text_at(event, "tree"), json_is_true(event, "timed_out") ? "timed out, exit" : "exit",
		 status, json_number(event, "duration", 0), text_at(event, "command"));
	if (status)
		add_output(out, json_text(event, "output"), true);
}

static void describe(struct buf *out, const cJSON *event)
{
	const char *type = text_at(event, "type");
	AUTO_BUF name = {0};

	text_one_line(&name, text_head(span_of(type), 8));
	AUTO_FREE char *lead = xformat("%7.1fs  %-8s ", json_number(event, "seconds", 0), buf_text(&name));

	if (streq(type, "start")) {
		add_line(out, lead, "run %s, from %.10s to %.10s", text_at(event, "run"),
			 text_at(event, "base"), text_at(event, "head"));
	} else if (streq(type, "request")) {
		add_line(out, lead, "%s, attempt %d", text_at(event, "conversation"),
			 json_int(event, "attempt", 1));
	} else if (streq(type, "reply")) {
		describe_reply(out, lead, event);
	} else if (streq(type, "command")) {
		describe_command(out, lead, event);
	} else if (streq(type, "result")) {
		add_line(out, lead, "of %s", text_at(event, "tool"));
		add_output(out, json_text(event, "output"), false);
	} else if (streq(type, "verdict")) {
		add_line(out, lead, "%s is %s: %s", text_at(event, "finding"), text_at(event, "verdict"),
			 text_at(event, "title"));
		add_output(out, json_text(event, "reason"), false);
	} else if (streq(type, "end")) {
		add_line(out, lead, "%s", json_text(event, "reason") ? "incomplete" : "complete");
		add_output(out, json_text(event, "reason"), false);
	} else {
		add_line(out, lead, "%s", text_at(event, "message"));
	}
}

int timeline_write(struct buf *out, struct span trail, bool as_json, struct error *err)
{
	for (struct span line; span_next_line(&trail, &line);) {
		AUTO_JSON *event = NULL;

		/* A run that was killed may end in half a line. */
		if (json_parse(&event, line, err) < 0) {
			buf_puts(out, as_json ? "" : UNDER "(a damaged event)\n");
		} else if (format_check(event, TRAIL_FORMAT, TRAIL_NAME, err) < 0) {
			return -1;
		} else if (as_json) {
			json_print(out, event);
			buf_putc(out, '\n');
		} else {
			describe(out, event);
		}
	}
	return 0;
}
