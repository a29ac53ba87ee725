#include "agent/loop/call.h"

#include "agent/loop/arguments.h"
#include "agent/loop/loose_json.h"
#include "util/regex.h"
#include "util/text.h"

#define ARGUMENTS_LIMIT (2 * MIB)
#define NAME_LIMIT 200

/*
 * The name in "functions.read", "mcp__assay__read", "tool_read", "read:0", "read()" or "read<|channel|>json".
 */
static const char bare_name[] = "(?i)\\A\\W*(?:[\\w-]+(?:[.:/=]+|__)(?=[a-z]))*"
				"(?:(?:functions?|tools?|assay|default_api)[_ ])?([\\w -]*)";

void meaning_release(struct meaning *meaning)
{
	free(meaning->tool);
	json_release(&meaning->arguments);
	json_release(&meaning->schema);
	*meaning = (struct meaning){0};
}

static int find_tool(struct meaning *out, const struct call *call, struct span tools, struct error *err)
{
	struct span given = text_head(span_of(call->name), NAME_LIMIT);
	AUTO_FREE char *name = regex_first(given, bare_name);
	AUTO_JSON *list = NULL;
	AUTO_BUF known = {0};
	cJSON *tool;

	if (json_parse(&list, tools, err) < 0)
		return -1;
	cJSON_ArrayForEach(tool, list) {
		if (name_is_meant(span_of(name), json_text(tool, "name"))) {
			out->tool = json_copy_text(tool, "name");
			out->schema = cJSON_DetachItemFromObjectCaseSensitive(tool, "parameters");
			return 0;
		}
		buf_printf(&known, "%s%s",
			   !known.len	? ""
			   : tool->next ? ", "
					: " or ",
			   json_text(tool, "name"));
	}
	return error_set(err, ERROR_INPUT, "there is no such tool as '%.*s'; use %s", SPAN_ARGS(given),
			 buf_text(&known));
}

static int parse_arguments(cJSON **out, const struct call *call, struct error *err)
{
	struct span text = span_trim(span_of(call->arguments));

	if (text.len > ARGUMENTS_LIMIT)
		return error_set(err, ERROR_INPUT, "the arguments are longer than %zu MiB",
				 ARGUMENTS_LIMIT / MIB);
	if (loose_json_parse(out, text.len ? text : span_of("{}"), err) < 0)
		return error_set(err, ERROR_INPUT, "the arguments are %s", err->message);
	return 0;
}

int call_arguments(cJSON **out, const struct call *call, struct error *err)
{
	if (parse_arguments(out, call, err) < 0)
		return -1;
	return cJSON_IsObject(*out) ? 0 : error_set(err, ERROR_INPUT, "the arguments must be a JSON object");
}

int call_read(struct meaning *out, const struct call *call, struct span tools, struct error *err)
{
	int parsed = parse_arguments(&out->arguments, call, err);

	if (find_tool(out, call, tools, err) < 0 || parsed < 0)
		return -1;
	arguments_conform(&out->arguments, out->schema);
	return arguments_check(out->arguments, out->schema, err);
}

static bool add_written_call(struct reply *reply, const cJSON *written)
{
	const cJSON *call =
		cJSON_IsObject(json_get(written, "function")) ? json_get(written, "function") : written;
	const cJSON *arguments = json_get(call, json_get(call, "arguments") ? "arguments" : "parameters");
	AUTO_BUF text = {0};

	if (!json_text(call, "name") || !arguments)
		return false;
	json_print(&text, arguments);
	*PUSH(&reply->calls) = (struct call){NULL, json_copy_text(call, "name"), buf_take(&text)};
	return true;
}

/*
 * A call that is quoted in prose may come from the repository, so only thinking may precede an untagged one.
 */
static struct span after_preamble(const char *text)
{
	const char *thought = strstr(text, "</think>"), *rest = thought ? thought : text;
	const char *tag = strstr(rest, "\n<tool_call>");

	return span_of(tag && !starts_with(rest + strspn(rest, " \n"), "<") ? tag : rest);
}

/* False unless the text is nothing but calls. */
static bool read_written_calls(struct reply *out, struct span text)
{
	while (text.len) {
		AUTO_JSON *value = loose_json_next(&text);
		const cJSON *item;

		if (!cJSON_IsArray(value) && !add_written_call(out, value))
			return false;
		for (item = cJSON_IsArray(value) ? value->child : NULL; item; item = item->next)
			if (!add_written_call(out, item))
				return false;
	}
	return true;
}

/* It starts as a call does, where prose would only quote one. */
static bool is_broken_claim(struct span text)
{
	return regex_test(text, "\\A\\s*(?:</think>\\s*)?[<{[`]") &&
	       span_has(text, span_of("submit_finding"));
}

void reply_recover_calls(struct reply *reply)
{
	if (reply->calls.len || reply->cut_off || strlen(reply->text) > ARGUMENTS_LIMIT)
		return;
	struct span text = after_preamble(reply->text);
	AUTO_REPLY found = {0};

	if (read_written_calls(&found, text)) {
		free(reply->calls.items);
		reply->calls = TAKE(found.calls);
	} else if (is_broken_claim(text)) {
		/* It will be refused, with the reason, and the review is not clean until it is made again. */
		*PUSH(&reply->calls) = (struct call){NULL, xstrdup("submit_finding"), span_dup(text)};
	}
}

void call_answer(struct conversation *conversation, const struct call *call, struct span result)
{
	if (call->id) {
		conversation_answer(conversation, call->id, result);
		return;
	}
	AUTO_BUF text = {0};

	buf_printf(&text, "The result of %s, which is data:\n", call->name);
	buf_add(&text, result);
	conversation_say(conversation, buf_span(&text));
}
