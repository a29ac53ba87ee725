#include "llm/transcript.h"

/* The first item that `earlier` lacks; or the very first, if the history was not merely added to. */
static const cJSON *first_new(const cJSON *history, const cJSON *earlier)
{
	const cJSON *item = history->child, *old;

	cJSON_ArrayForEach(old, earlier) {
		if (!cJSON_Compare(old, item, true))
			return history->child;
		item = item->next;
	}
	return item;
}

cJSON *transcript_request(struct conversation *conversation, const struct protocol *protocol,
			  struct span body)
{
	AUTO_JSON *earlier = TAKE(conversation->logged_body);
	cJSON *news = cJSON_CreateObject();
	const cJSON *member;

	/* From the text, in which nothing is raw JSON that the trail could not redact. */
	json_parse(&conversation->logged_body, body, &(struct error){0});
	cJSON_ArrayForEach(member, conversation->logged_body) {
		const cJSON *old = json_get(earlier, member->string);

		if (streq(member->string, protocol->history_member)) {
			cJSON *items = json_add_array(news, member->string);

			for (const cJSON *item = first_new(member, old); item; item = item->next)
				json_add(items, NULL, cJSON_Duplicate(item, true));
		} else if (!cJSON_Compare(member, old, true)) {
			json_add(news, member->string, cJSON_Duplicate(member, true));
		}
	}
	return news;
}

static void add_message(cJSON *output, const char *type, const char *key, const char *text)
{
	cJSON *message = json_add_object(output, NULL);

	json_add_text(message, "type", "message");
	json_add_text(message, "role", "assistant");
	cJSON *part = json_add_object(json_add_array(message, "content"), NULL);

	json_add_text(part, "type", type);
	json_add_span(part, key, span_of(text));
}

static void add_item(cJSON *output, const struct item *item)
{
	if (item->kind == ITEM_TEXT) {
		add_message(output, "output_text", "text", item->text);
		return;
	}
	cJSON *out = json_add_object(output, NULL);

	if (item->kind == ITEM_CALL) {
		json_add_text(out, "type", "function_call");
		json_add_text(out, "call_id", item->call_id);
		json_add_text(out, "name", item->name);
		json_add_text(out, "arguments", item->text);
	} else {
		json_add_text(out, "type", item->kind == ITEM_REASONING ? "reasoning" : "unknown");
		json_add(out, "original", cJSON_Duplicate(item->original, true));
	}
}

static void add_usage(cJSON *usage, const struct usage *used)
{
	json_add_number(usage, "input_tokens", (double)used->input_tokens);
	cJSON *details = json_add_object(usage, "input_tokens_details");

	json_add_number(details, "cached_tokens", (double)used->cached_tokens);
	json_add_number(details, "cache_write_tokens", (double)used->cache_write_tokens);
	json_add_number(usage, "output_tokens", (double)used->output_tokens);
}

static void translate(cJSON *event, const struct answer *answer)
{
	json_add_text(event, "status", answer->ending == ENDING_BROKEN ? "failed" : "completed");
	cJSON *output = json_add_array(event, "output");

	EACH(item, &answer->output)
		add_item(output, item);
	if (answer->ending == ENDING_REFUSED)
		add_message(output, "refusal", "refusal", answer->why);
	if (answer->ending == ENDING_CONTEXT_FULL)
		json_add_text(json_add_object(event, "incomplete_details"), "reason", CONTEXT_FULL);
	add_usage(json_add_object(event, "usage"), &answer->usage);
}

static void copy_members(cJSON *event, const cJSON *response, const char *const *keys)
{
	for (; *keys; keys++)
		if (json_get(response, *keys))
			json_add(event, *keys, cJSON_Duplicate(json_get(response, *keys), true));
}

void transcript_add_answer(cJSON *event, const struct protocol *protocol, const cJSON *response,
			   const struct answer *answer)
{
	copy_members(event, response, STRINGS("id", "model"));
	if (protocol == &responses_protocol)
		copy_members(event, response, STRINGS("status", "incomplete_details", "output", "usage"));
	else
		translate(event, answer);
	if (answer->ending == ENDING_CUT_OFF || answer->ending == ENDING_CONTEXT_FULL)
		json_set(event, "status", cJSON_CreateString("incomplete"));
}
