/* llm/protocols/messages.c: Anthropic's Messages API, in which each turn is a list of blocks. */
#include "llm/answer.h"
#include "llm/request.h"
#include "llm/stream.h"

#define BLOCKS "content"
#define FRAGMENTS "partial_json" /* of a call's input, which a streamed block keeps as text */

static void write_block(cJSON *content, const struct item *item)
{
	if (item->kind == ITEM_REASONING || item->kind == ITEM_UNKNOWN) {
		json_add(content, NULL, cJSON_Duplicate(item->original, true));
	} else if (item->kind == ITEM_CALL) {
		AUTO_FREE char *input = arguments_as_object(item->text);
		cJSON *block = json_add(content, NULL, cJSON_Duplicate(item->original, true));

		cJSON_DeleteItemFromObjectCaseSensitive(block, FRAGMENTS);
		json_set(block, "id", cJSON_CreateString(item->call_id));
		json_set(block, "input", cJSON_CreateRaw(input));
	} else if (item->kind == ITEM_RESULT) {
		cJSON *block = json_add_object(content, NULL);

		json_add_text(block, "type", "tool_result");
		json_add_text(block, "tool_use_id", item->call_id);
		json_add_text(block, "content", item->text);
	} else if (span_trim(span_of(item->text)).len) { /* a blank text is refused */
		cJSON *block = json_add_object(content, NULL);

		json_add_text(block, "type", "text");
		json_add_text(block, "text", item->text);
	}
}

/* Every call is answered before the user speaks, so a turn's results come first, as they must. */
static void write_messages(cJSON *messages, const struct llm_request *request)
{
	AUTO_DIALOGUE history = {0};

	request_history(&history, request, CONCEDE_SILENCE);
	for (struct dialogue rest = history, turn; dialogue_next_turn(&rest, &turn);) {
		cJSON *message = json_add_object(messages, NULL);

		json_add_text(message, "role", item_is_models(turn.items) ? "assistant" : "user");
		cJSON *content = json_add_array(message, BLOCKS);

		EACH(item, &turn)
			write_block(content, item);
	}
}

static void write_effort(cJSON *body, const char *effort)
{
	json_add_text(json_add_object(body, "thinking"), "type",
		      streq(effort, "none") ? "disabled" : "adaptive");
	if (!streq(effort, "none"))
		json_add_text(json_add_object(body, "output_config"), "effort",
			      streq(effort, "minimal") ? "low" : effort);
}

static void write_request(cJSON *body, const struct llm_request *request)
{
	const char *effort = request_effort(request);
	const cJSON *tool;

	if (request->endpoint->vendor == VENDOR_VERTEX) { /* its URL names the model */
		cJSON_DeleteItemFromObjectCaseSensitive(body, "model");
		json_add_text(body, "anthropic_version", "vertex-2023-10-16");
	}
	json_add_number(body, "max_tokens", (double)request->max_output_tokens);
	if (effort)
		write_effort(body, effort);
	json_add_text(body, "system", request->conversation->instructions);
	cJSON *tools = json_add_array(body, "tools");

	cJSON_ArrayForEach(tool, request->conversation->tools)
		request_add_tool(json_add_object(tools, NULL), tool, "input_schema");
	write_messages(json_add_array(body, "messages"), request);
}

static void take_fragment(struct stream *stream, struct assembly *block, cJSON *fragment)
{
	stream_count_output(stream, fragment);
	assembly_merge(block, fragment, STRINGS("text", "thinking", "signature", FRAGMENTS));
}

static void take_delta(struct stream *stream, double index, cJSON *delta)
{
	struct assembly *block = stream_find_piece(stream, BLOCKS, index);

	cJSON_DeleteItemFromObjectCaseSensitive(delta, "type");
	if (block)
		take_fragment(stream, block, delta);
	else
		stream->lost_event = true;
}

static void conclude(struct stream *stream)
{
	cJSON *message = assembly_finish(&stream->outline);

	stream_sort_pieces(stream);
	json_set(message, BLOCKS, stream_take_pieces(stream, BLOCKS));
	stream_conclude(stream, message);
}

static bool take_event(struct stream *stream, cJSON *event)
{
	const char *type = json_text(event, "type");
	double index = json_number(event, "index", INFINITY);

	if (streq(type, "message_start")) {
		assembly_merge(&stream->outline, json_get(event, "message"), NULL);
	} else if (streq(type, "content_block_start")) {
		take_fragment(stream, stream_add_piece(stream, BLOCKS, index),
			      json_get(event, "content_block"));
	} else if (streq(type, "content_block_delta")) {
		take_delta(stream, index, json_get(event, "delta"));
	} else if (streq(type,
			 "message_delta")) { /* its counts are totals, so they replace the earlier ones */
		assembly_merge(&stream->outline, json_get(event, "delta"), NULL);
		assembly_set(&stream->outline, "usage", json_get(event, "usage"));
	} else if (streq(type, "message_stop") && !stream->lost_event) {
		conclude(stream);
	}
	return type && !streq(type, "ping");
}

static void read_call(struct answer *answer, const cJSON *block)
{
	AUTO_BUF input = {0};

	buf_add(&input, span_of(json_text(block, FRAGMENTS)));
	if (!input.len && json_get(block, "input"))
		json_print(&input, json_get(block, "input"));
	dialogue_add_call(&answer->output, json_text(block, "id"), json_text(block, "name"), buf_span(&input),
			  block);
}

static void read_block(struct answer *answer, const cJSON *block)
{
	const char *type = json_text(block, "type");

	if (streq(type, "tool_use"))
		read_call(answer, block);
	else if (streq(type, "text"))
		dialogue_add(&answer->output, ITEM_TEXT, span_of(json_text(block, "text")), NULL);
	else if (streq(type, "thinking") || streq(type, "redacted_thinking"))
		dialogue_add(&answer->output, ITEM_REASONING, span_of(""), block);
	else if (type)
		dialogue_add(&answer->output, ITEM_UNKNOWN, span_of(""), block);
}

static void read_usage(struct usage *out, const cJSON *usage)
{
	out->cached_tokens = usage_count(usage, "cache_read_input_tokens");
	out->cache_write_tokens = usage_count(usage, "cache_creation_input_tokens");
	/* Alone among the protocols, this one counts the three apart. */
	out->input_tokens = usage_count(usage, "input_tokens") + out->cached_tokens + out->cache_write_tokens;
	out->output_tokens = usage_count(usage, "output_tokens");
	out->cost = usage_bill(usage);
}

static void read_response(struct answer *out, const cJSON *response)
{
	const char *reason = json_text(response, "stop_reason");
	const cJSON *blocks = json_get(response, BLOCKS), *block;

	read_usage(&out->usage, json_get(response, "usage"));
	if (!reason)
		answer_end(out, ENDING_BROKEN, "no stop_reason");
	else if (streq(reason, "refusal"))
		answer_end(out, ENDING_REFUSED, json_text(json_get(response, "stop_details"), "explanation"));
	else if (streq(reason, CONTEXT_FULL))
		answer_end(out, ENDING_CONTEXT_FULL, NULL);
	else if (streq(reason, "max_tokens"))
		answer_end(out, ENDING_CUT_OFF, NULL);
	cJSON_ArrayForEach(block, blocks)
		read_block(out, block);
}

const struct protocol messages_protocol = {
	.name = "Messages",
	.dialect = "messages",
	.resource = "messages",
	.history_member = "messages",
	.output_member = BLOCKS,
	.key_header = "x-api-key",
	.version_header = "anthropic-version: 2023-06-01",
	.write_request = write_request,
	.take_event = take_event,
	.read_response = read_response,
};
