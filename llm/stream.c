#include "llm/stream.h"

static const struct {
	const char *event, *status;
} endings[] = {
	{"response.completed", "completed"},
	{"response.done", "completed"},
	{"response.incomplete", "incomplete"},
	{"response.failed", "failed"},
};

void stream_release(struct stream *stream)
{
	EACH(item, &stream->items)
		cJSON_Delete(item->json);
	free(stream->items.items);
	cJSON_Delete(stream->response);
	cJSON_Delete(stream->failure);
	buf_release(&stream->pending);
	buf_release(&stream->data);
	*stream = (struct stream){0};
}

static int compare_items(const void *left, const void *right)
{
	const struct finished_item *a = left, *b = right;

	if (a->index != b->index)
		return a->index < b->index ? -1 : 1;
	return a->arrival < b->arrival ? -1 : 1;
}

static cJSON *take_items_in_order(struct stream *stream)
{
	cJSON *array = cJSON_CreateArray();

	if (stream->items.len)
		qsort(stream->items.items, stream->items.len, sizeof(*stream->items.items), compare_items);
	EACH(item, &stream->items)
		json_add(array, NULL, TAKE(item->json));
	return array;
}

static void set_member(cJSON *object, const char *key, cJSON *owned)
{
	if (!cJSON_ReplaceItemInObjectCaseSensitive(object, key, owned))
		json_add(object, key, owned);
}

static void note_failure(struct stream *stream, const cJSON *json)
{
	if (!stream->failure)
		stream->failure = cJSON_Duplicate(json, true);
}

/* Takes `response` over. Its own status is believed before the one that the event's name implies. */
static void conclude(struct stream *stream, cJSON *response, const char *implied_status)
{
	const cJSON *output = json_get(response, "output");
	size_t count = cJSON_IsArray(output) ? (size_t)cJSON_GetArraySize(output) : 0;

	if (!count || (stream->prefer_finished_items && count == stream->items.len))
		set_member(response, "output", take_items_in_order(stream));
	if (!json_text(response, "status"))
		set_member(response, "status", cJSON_CreateString(implied_status));
	if (json_get(response, "error") || streq(json_text(response, "status"), "failed"))
		note_failure(stream, response);
	stream->response = response;
}

static cJSON *detach_object(cJSON *event, const char *key)
{
	cJSON *member = json_get(event, key);

	return cJSON_IsObject(member) ? cJSON_DetachItemViaPointer(event, member) : NULL;
}

static void take_event(struct stream *stream, cJSON *event)
{
	const char *type = json_text(event, "type");
	cJSON *member;

	if (json_get(event, "error") || streq(type, "error") || streq(type, "response.error"))
		note_failure(stream, event);
	if (!type || streq(type, "keepalive") || streq(type, "ping"))
		return;
	stream->events++;
	stream->delta_bytes += span_of(json_text(event, "delta")).len;
	if (streq(type, "response.output_item.done") && (member = detach_object(event, "item"))) {
		*PUSH(&stream->items) = (struct finished_item){json_number(event, "output_index", INFINITY),
							       stream->events, member};
		stream->item_bytes += stream->data.len;
	}
	for (size_t i = 0; i < COUNT(endings); i++)
		if (streq(type, endings[i].event) && (member = detach_object(event, "response")))
			conclude(stream, member, endings[i].status);
}

/* Data that is not JSON, such as "[DONE]", is skipped: only the final response is relied on. */
static void dispatch(struct stream *stream)
{
	AUTO_JSON *event = NULL;
	struct error ignored;

	if (stream->data.len && json_parse(&event, buf_span(&stream->data), &ignored) == 0)
		take_event(stream, event);
	buf_release(&stream->data);
}

static void take_line(struct stream *stream)
{
	struct span line = span_trim_end(buf_span(&stream->pending));

	span_eat(&line, "\xef\xbb\xbf");
	if (!line.len) {
		dispatch(stream);
	} else if (span_eat(&line, "data:")) {
		buf_add(&stream->data, line);
		buf_putc(&stream->data, '\n');
	}
	buf_release(&stream->pending);
}

/* The body decides, as servers mislabel it. Either form may start with any amount of white space. */
static void decide_form(struct stream *stream, struct span *bytes)
{
	struct span content = span_trim(*bytes);

	*bytes = span_skip(*bytes, content.len ? (size_t)(content.data - bytes->data) : bytes->len);
	if (content.len)
		stream->form =
			content.data[0] == '{' || content.data[0] == '<' ? STREAM_PLAIN : STREAM_EVENTS;
}

int stream_feed(struct stream *stream, struct span bytes, struct error *err)
{
	if (stream->form == STREAM_UNDECIDED)
		decide_form(stream, &bytes);
	while (bytes.len && !stream->response) {
		const char *end = stream->form == STREAM_EVENTS ? memchr(bytes.data, '\n', bytes.len) : NULL;
		size_t len = end ? (size_t)(end - bytes.data) + 1 : bytes.len;

		if (MAX(stream->pending.len + stream->data.len + len, stream->item_bytes) >
		    STREAM_EVENT_LIMIT)
			return error_set(err, ERROR_FATAL,
					 "the model's answer is larger than the limit of %zu MiB",
					 STREAM_EVENT_LIMIT / MIB);
		buf_add(&stream->pending, span_head(bytes, len));
		bytes = span_skip(bytes, len);
		if (end)
			take_line(stream);
	}
	return stream->response != NULL;
}

static void take_plain_body(struct stream *stream)
{
	AUTO_JSON *body = NULL;
	struct error ignored;

	if (json_parse(&body, buf_span(&stream->pending), &ignored) < 0)
		return;
	if (cJSON_IsArray(json_get(body, "output")) || streq(json_text(body, "status"), "failed"))
		conclude(stream, TAKE(body), "completed");
	else if (json_get(body, "error") || streq(json_text(body, "type"), "error"))
		note_failure(stream, body);
}

int stream_finish(struct stream *stream, struct error *err)
{
	if (!stream->response && stream->form == STREAM_PLAIN) {
		take_plain_body(stream);
	} else if (!stream->response) {
		/* Whole JSON shows that the last event is whole, even without the blank line after it. */
		take_line(stream);
		dispatch(stream);
	}
	if (stream->response || stream->failure)
		return 0;
	if (stream->form == STREAM_PLAIN)
		return error_set(err, ERROR_TRANSIENT, "the server's answer is not a Responses API response");
	return error_set(err, ERROR_TRANSIENT, "the stream ended before the model's answer was complete");
}
