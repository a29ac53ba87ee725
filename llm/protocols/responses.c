/* llm/protocols/responses.c: OpenAI's Responses API, whose last event holds the whole response. */
#include "llm/answer.h"
#include "llm/request.h"
#include "llm/stream.h"

#define ITEMS "output"

static const struct {
	const char *event, *status;
} endings[] = {
	{"response.completed", "completed"},
	{"response.done", "completed"},
	{"response.incomplete", "incomplete"},
	{"response.failed", "failed"},
};

static void write_user_text(cJSON *out, const struct item *item)
{
	json_add_text(out, "type", "message");
	json_add_text(out, "role", "user");
	cJSON *part = json_add_object(json_add_array(out, "content"), NULL);

	json_add_text(part, "type", "input_text");
	json_add_text(part, "text", item->text);
}

static void write_result(cJSON *out, const struct item *item)
{
	json_add_text(out, "type", "function_call_output");
	json_add_text(out, "call_id", item->call_id);
	json_add_text(out, "output", item->text);
}

static void write_models_item(cJSON *input, const struct item *item, unsigned concessions)
{
	cJSON *out = json_add(input, NULL, cJSON_Duplicate(item->original, true));
	bool is_renamed = item->kind == ITEM_CALL && !streq(json_text(out, "call_id"), item->call_id);

	/*
	 * An id ties its item to the reasoning before it, and a server that repeats call ids repeats these.
	 */
	if (concessions & CONCEDE_REASONING || is_renamed)
		cJSON_DeleteItemFromObjectCaseSensitive(out, "id");
	if (item->kind == ITEM_CALL) {
		json_set(out, "call_id", cJSON_CreateString(item->call_id));
		json_set(out, "arguments", cJSON_CreateString(item->text));
	}
}

static void write_request(cJSON *body, const struct llm_request *request)
{
	AUTO_DIALOGUE history = {0};
	enum vendor vendor = request->endpoint->vendor;
	const char *effort = request_effort(request);

	json_add_bool(body, "store", false);
	json_add_number(body, "max_output_tokens", (double)request->max_output_tokens);
	if (effort)
		json_add_text(json_add_object(body, "reasoning"), "effort", effort);
	if (vendor == VENDOR_OPENROUTER || (vendor == VENDOR_OPENAI && request->model->reasons))
		json_add_text(json_add_array(body, "include"), NULL, "reasoning.encrypted_content");
	json_add_text(body, "instructions", request->conversation->instructions);
	json_add(body, "tools", cJSON_Duplicate(request->conversation->tools, true));
	cJSON *input = json_add_array(body, "input");

	request_history(&history, request, 0);
	EACH(item, &history) {
		if (item->kind == ITEM_USER)
			write_user_text(json_add_object(input, NULL), item);
		else if (item->kind == ITEM_RESULT)
			write_result(json_add_object(input, NULL), item);
		else
			write_models_item(input, item, request->concessions);
	}
}

/* Takes `response` over. Its own status is believed before the one that the event's name implies. */
static void conclude(struct stream *stream, cJSON *response, const char *implied_status)
{
	const cJSON *output = json_get(response, ITEMS);
	size_t count = cJSON_IsArray(output) ? (size_t)cJSON_GetArraySize(output) : 0;

	stream_sort_pieces(stream);
	if (!count || (stream->prefer_finished_items && count == stream->pieces.len))
		json_set(response, ITEMS, stream_take_pieces(stream, ITEMS));
	if (!json_text(response, "status"))
		json_set(response, "status", cJSON_CreateString(implied_status));
	stream_conclude(stream, response);
}

static cJSON *detach_object(cJSON *event, const char *key)
{
	cJSON *member = json_get(event, key);

	return cJSON_IsObject(member) ? cJSON_DetachItemViaPointer(event, member) : NULL;
}

static bool take_event(struct stream *stream, cJSON *event)
{
	const char *type = json_text(event, "type");
	cJSON *member;

	stream_count_output(stream, json_get(event, "delta"));
	if (streq(type, "response.output_item.done") && (member = detach_object(event, "item"))) {
		struct assembly *piece =
			stream_add_piece(stream, ITEMS, json_number(event, "output_index", INFINITY));

		assembly_release(piece);
		piece->object = member;
		stream->kept_bytes += stream->data.len;
	}
	for (size_t i = 0; i < COUNT(endings); i++)
		if (streq(type, endings[i].event) && (member = detach_object(event, "response")))
			conclude(stream, member, endings[i].status);
	return type && !streq(type, "keepalive") && !streq(type, "ping");
}

static void read_message(struct answer *answer, const cJSON *item)
{
	const cJSON *content = json_get(item, "content"), *part;
	AUTO_BUF text = {0};

	buf_add(&text, span_of(json_text(item, "content")));
	cJSON_ArrayForEach(part, content) {
		if (streq(json_text(part, "type"), "refusal"))
			answer_end(answer, ENDING_REFUSED, json_text(part, "refusal"));
		if (streq(json_text(part, "type"), "output_text"))
			buf_add(&text, span_of(json_text(part, "text")));
	}
	dialogue_add(&answer->output, ITEM_TEXT, buf_span(&text), item);
}

static void read_item(struct answer *answer, const cJSON *item)
{
	const char *type = json_text(item, "type");

	if (!cJSON_IsObject(item)) {
		answer_end(answer, ENDING_BROKEN, "an output item is no object");
	} else if (streq(type, "message")) {
		read_message(answer, item);
	} else if (streq(type, "function_call")) {
		dialogue_add_call(&answer->output, json_text(item, "call_id"), json_text(item, "name"),
				  span_of(json_text(item, "arguments")), item);
		if (streq(json_text(item, "status"), "incomplete"))
			answer_end(answer, ENDING_CUT_OFF, NULL);
	} else {
		dialogue_add(&answer->output, streq(type, "reasoning") ? ITEM_REASONING : ITEM_UNKNOWN,
			     span_of(""), item);
	}
}

static void read_usage(struct usage *out, const cJSON *usage)
{
	const cJSON *details = json_get(usage, "input_tokens_details");

	out->input_tokens = usage_count(usage, "input_tokens");
	out->cached_tokens = usage_count(details, "cached_tokens");
	out->cache_write_tokens = usage_count(details, "cache_write_tokens");
	out->output_tokens = usage_count(usage, "output_tokens");
	out->cost = usage_bill(usage);
}

static void read_response(struct answer *out, const cJSON *response)
{
	const char *status = json_text(response, "status");
	const char *reason = json_text(json_get(response, "incomplete_details"), "reason");
	const cJSON *output = json_get(response, ITEMS), *item;

	read_usage(&out->usage, json_get(response, "usage"));
	if (streq(reason, "content_filter"))
		answer_end(out, ENDING_REFUSED, FILTERED);
	else if (streq(reason, CONTEXT_FULL))
		answer_end(out, ENDING_CONTEXT_FULL, NULL);
	else if (streq(status, "incomplete"))
		answer_end(out, ENDING_CUT_OFF, NULL);
	else if (status && !streq(status, "completed"))
		answer_end(out, ENDING_BROKEN, status);
	cJSON_ArrayForEach(item, output)
		read_item(out, item);
}

const struct protocol responses_protocol = {
	.name = "Responses",
	.dialect = "local",
	.resource = "responses",
	.history_member = "input",
	.output_member = ITEMS,
	.key_header = "Authorization",
	.write_request = write_request,
	.take_event = take_event,
	.read_response = read_response,
};
