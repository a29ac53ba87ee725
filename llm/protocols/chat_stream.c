/* llm/protocols/chat_stream.c: builds a chat completion from its chunks, since none of them holds it all. */
#include "llm/protocols/chat.h"

#define CALLS "tool_calls"
#define THOUGHTS "content"

/* Signed reasoning, as OpenRouter and LiteLLM list it. */
static const char *const signed_lists[] = {"reasoning_details", "thinking_blocks"};

static bool differ(struct span earlier, const char *later)
{
	return earlier.len && later && *later && !span_is(earlier, later);
}

static bool is_whole_object(struct span text)
{
	AUTO_JSON *json = NULL;

	return span_ends(span_trim(text), "}") && json_parse(&json, text, &(struct error){0}) == 0;
}

/* Gemini gives calls no index and maybe no id, others give all the index 0, and some repeat the name. */
static bool starts_another_call(const struct assembly *call, const cJSON *fragment)
{
	const cJSON *function = json_get(fragment, "function");
	const char *name = json_text(function, "name");

	if (!name || !*name || !assembly_text(call, "name").len)
		return false;
	return differ(assembly_text(call, "id"), json_text(fragment, "id")) ||
	       differ(assembly_text(call, "name"), name) ||
	       (span_starts(span_trim(span_of(json_text(function, "arguments"))), "{") &&
		is_whole_object(assembly_text(call, "arguments")));
}

/* A call is kept flat until the end, so that its arguments can grow. */
static void take_call(struct stream *stream, const cJSON *fragment)
{
	double index = json_number(fragment, "index", INFINITY);
	struct assembly *call = stream_find_piece(stream, CALLS, index);
	const cJSON *members = cJSON_IsObject(fragment) ? fragment : NULL, *member;

	if (!call || starts_another_call(call, fragment))
		call = stream_add_piece(stream, CALLS, index);
	cJSON_ArrayForEach(member, members) {
		if (streq(member->string, "function"))
			assembly_merge(call, member, STRINGS("arguments"));
		else if (!streq(member->string, "id") || !assembly_text(call, "id").len)
			assembly_set(call, member->string, member);
	}
}

/* A block's text comes in fragments and its signature last, while encrypted data comes whole. */
static bool continues_block(const struct assembly *block, const cJSON *fragment)
{
	bool has_text =
		span_of(json_text(fragment, "text")).len || span_of(json_text(fragment, "thinking")).len;

	return block && !json_get(fragment, "data") &&
	       !differ(assembly_text(block, "type"), json_text(fragment, "type")) &&
	       !differ(assembly_text(block, "signature"), json_text(fragment, "signature")) &&
	       !(has_text && assembly_text(block, "signature").len);
}

static void take_signed(struct stream *stream, const char *list, const cJSON *fragment)
{
	double index = json_number(fragment, "index", INFINITY);
	struct assembly *block = stream_find_piece(stream, list, index);

	if (!continues_block(block, fragment))
		block = stream_add_piece(stream, list, index);
	assembly_merge(block, fragment, STRINGS("text", "summary", "thinking"));
}

/* Mistral's content is a list while the model thinks, and each thought is a list of texts. */
static void take_part(struct stream *stream, cJSON *part)
{
	if (!streq(json_text(part, "type"), "thinking")) {
		assembly_append(&stream->message, "content", span_of(json_text(part, "text")));
		return;
	}
	AUTO_JSON *texts = cJSON_DetachItemFromObjectCaseSensitive(part, "thinking");
	struct assembly *thought = stream_find_piece(stream, THOUGHTS, INFINITY);
	const cJSON *text;

	if (!thought)
		thought = stream_add_piece(stream, THOUGHTS, INFINITY);
	assembly_merge(thought, part, NULL);
	assembly_append(thought, "thinking", span_of(cJSON_GetStringValue(texts)));
	cJSON_ArrayForEach(text, texts)
		assembly_append(thought, "thinking", span_of(json_text(text, "text")));
}

static cJSON *detach_list(cJSON *delta, const char *key)
{
	cJSON *list = json_get(delta, key);

	return cJSON_IsArray(list) ? cJSON_DetachItemViaPointer(delta, list) : NULL;
}

static void take_delta(struct stream *stream, cJSON *delta)
{
	AUTO_JSON *calls = detach_list(delta, CALLS);
	AUTO_JSON *parts = detach_list(delta, THOUGHTS);
	cJSON *fragment;

	cJSON_ArrayForEach(fragment, calls)
		take_call(stream, fragment);
	cJSON_ArrayForEach(fragment, parts)
		take_part(stream, fragment);
	for (size_t i = 0; i < COUNT(signed_lists); i++) {
		AUTO_JSON *blocks = detach_list(delta, signed_lists[i]);

		cJSON_ArrayForEach(fragment, blocks)
			take_signed(stream, signed_lists[i], fragment);
	}
	assembly_merge(&stream->message, delta,
		       STRINGS("content", "refusal", "reasoning", "reasoning_content", "reasoning_text"));
}

/* The reason may be repeated with the usage. A later "stop" must not hide that the answer was cut off. */
static void take_reason(struct stream *stream, const cJSON *reason)
{
	if (!assembly_text(&stream->outline, "finish_reason").len ||
	    !streq(cJSON_GetStringValue(reason), "stop"))
		assembly_set(&stream->outline, "finish_reason", reason);
}

bool chat_take_event(struct stream *stream, cJSON *chunk)
{
	cJSON *choice = cJSON_GetArrayItem(json_get(chunk, "choices"), 0);

	for (const char *const *key = STRINGS("id", "model", "usage"); *key; key++)
		assembly_set(&stream->outline, *key, json_get(chunk, *key));
	assembly_set(&stream->outline, "usage", json_get(json_get(chunk, "x_groq"), "usage"));
	if (json_get(choice, "error"))
		stream_note_failure(stream, choice);
	take_reason(stream, json_get(choice, "finish_reason"));
	stream_count_output(stream, json_get(choice, "delta"));
	take_delta(stream, json_get(choice, "delta"));
	return choice != NULL;
}

static void move_member(cJSON *to, cJSON *from, const char *key)
{
	if (json_get(from, key))
		json_add(to, key, cJSON_DetachItemFromObjectCaseSensitive(from, key));
}

static void add_calls(cJSON *message, struct stream *stream)
{
	cJSON *call;

	stream_sort_pieces(stream);
	cJSON *calls = json_set(message, CALLS, stream_take_pieces(stream, CALLS));

	cJSON_ArrayForEach(call, calls) {
		cJSON *function = json_set(call, "function", cJSON_CreateObject());

		move_member(function, call, "name");
		move_member(function, call, "arguments");
	}
}

void chat_add_text_part(cJSON *list, const char *text)
{
	cJSON *part = json_add_object(list, NULL);

	json_add_text(part, "type", "text");
	json_add_span(part, "text", span_of(text));
}

static void add_thought(cJSON *message, struct stream *stream)
{
	cJSON *parts = stream_take_pieces(stream, THOUGHTS), *texts = cJSON_CreateArray();

	chat_add_text_part(texts, json_text(parts->child, "thinking"));
	json_set(parts->child, "thinking", texts);
	chat_add_text_part(parts, json_text(message, "content"));
	json_set(message, "content", parts);
}

/* Usage may follow the reason, so only the end of the stream concludes it. */
void chat_take_end(struct stream *stream)
{
	if (!assembly_text(&stream->outline, "finish_reason").len || stream->lost_event)
		return;
	cJSON *response = assembly_finish(&stream->outline);
	cJSON *choice = json_add_object(json_add_array(response, "choices"), NULL);
	cJSON *message = json_add(choice, "message", assembly_finish(&stream->message));

	move_member(choice, response, "finish_reason");
	for (size_t i = 0; i < COUNT(signed_lists); i++)
		if (stream_find_piece(stream, signed_lists[i], INFINITY))
			json_set(message, signed_lists[i], stream_take_pieces(stream, signed_lists[i]));
	if (stream_find_piece(stream, THOUGHTS, INFINITY))
		add_thought(message, stream);
	add_calls(message, stream);
	stream_conclude(stream, response);
}
