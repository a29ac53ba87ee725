#include "llm/stream.h"

#include "llm/failure.h"

void stream_release(struct stream *stream)
{
	EACH(piece, &stream->pieces)
		assembly_release(&piece->assembly);
	free(stream->pieces.items);
	assembly_release(&stream->outline);
	assembly_release(&stream->message);
	cJSON_Delete(stream->response);
	cJSON_Delete(stream->failure);
	buf_release(&stream->pending);
	buf_release(&stream->data);
	*stream = (struct stream){0};
}

/* Past the limit the stream fails, so it does not matter which piece the rest of the event lands in. */
struct assembly *stream_add_piece(struct stream *stream, const char *list, double index)
{
	size_t count = stream->pieces.len;

	if (count == STREAM_PIECE_LIMIT)
		stream->overflowed = true;
	else
		*PUSH(&stream->pieces) = (struct piece){list, index, count};
	return &stream->pieces.items[stream->pieces.len - 1].assembly;
}

struct assembly *stream_find_piece(const struct stream *stream, const char *list, double index)
{
	for (size_t i = stream->pieces.len; i--;) {
		struct piece *piece = &stream->pieces.items[i];

		if ((piece->index == index || index == INFINITY) && streq(piece->list, list))
			return &piece->assembly;
	}
	return NULL;
}

static int compare_pieces(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	if (a->index != b->index)
		return a->index < b->index ? -1 : 1;
	return a->arrival < b->arrival ? -1 : 1;
}

void stream_sort_pieces(struct stream *stream)
{
	if (stream->pieces.len)
		qsort(stream->pieces.items, stream->pieces.len, sizeof(*stream->pieces.items),
		      compare_pieces);
}

cJSON *stream_take_pieces(struct stream *stream, const char *list)
{
	cJSON *array = cJSON_CreateArray();

	EACH(piece, &stream->pieces)
		if (streq(piece->list, list))
			json_add(array, NULL, assembly_finish(&piece->assembly));
	return array;
}

void stream_count_output(struct stream *stream, const cJSON *fragment)
{
	const cJSON *member;

	if (fragment && !streq(fragment->string, "type") && !streq(fragment->string, "role"))
		stream->output_bytes += span_of(cJSON_GetStringValue(fragment)).len;
	cJSON_ArrayForEach(member, fragment)
		stream_count_output(stream, member);
}

void stream_note_failure(struct stream *stream, const cJSON *json)
{
	if (!stream->failure)
		stream->failure = cJSON_Duplicate(json, true);
}

void stream_conclude(struct stream *stream, cJSON *response)
{
	if (failure_is_reported(response))
		stream_note_failure(stream, response);
	stream->response = response;
}

static void take_end(struct stream *stream)
{
	if (!stream->response && stream->protocol->take_end)
		stream->protocol->take_end(stream);
}

static void dispatch(struct stream *stream)
{
	AUTO_JSON *event = NULL;
	struct span data = span_trim(buf_span(&stream->data));

	if (span_is(data, "[DONE]")) {
		take_end(stream);
	} else if (data.len && json_parse(&event, data, &(struct error){0}) == 0) {
		if (failure_is_reported(event))
			stream_note_failure(stream, event);
		stream->events += stream->protocol->take_event(stream, event);
	} else if (span_starts(data, "{")) {
		stream->lost_event = true;
	}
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
		stream->form = *content.data && strchr("{[<", *content.data) ? STREAM_PLAIN : STREAM_EVENTS;
}

static int check_limits(const struct stream *stream, size_t more, struct error *err)
{
	size_t held = MAX(stream->kept_bytes, stream->output_bytes);

	if (stream->overflowed)
		return error_set(err, ERROR_FATAL, "the model's answer has more than the limit of %d parts",
				 STREAM_PIECE_LIMIT);
	if (MAX(stream->pending.len + stream->data.len + more, held) > STREAM_EVENT_LIMIT)
		return error_set(err, ERROR_FATAL, "the model's answer is larger than the limit of %zu MiB",
				 STREAM_EVENT_LIMIT / MIB);
	return 0;
}

int stream_feed(struct stream *stream, struct span bytes, struct error *err)
{
	if (stream->form == STREAM_UNDECIDED)
		decide_form(stream, &bytes);
	while (bytes.len && !stream->response) {
		const char *end = stream->form == STREAM_EVENTS ? memchr(bytes.data, '\n', bytes.len) : NULL;
		size_t len = end ? (size_t)(end - bytes.data) + 1 : bytes.len;

		if (check_limits(stream, len, err) < 0)
			return -1;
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

	if (json_parse(&body, buf_span(&stream->pending), &(struct error){0}) < 0)
		return;
	if (cJSON_IsArray(json_get(body, stream->protocol->output_member)) ||
	    streq(json_text(body, "status"), "failed"))
		stream_conclude(stream, TAKE(body));
	else if (failure_is_reported(body))
		stream_note_failure(stream, body);
}

int stream_finish(struct stream *stream, struct error *err)
{
	if (!stream->response && stream->form == STREAM_PLAIN) {
		take_plain_body(stream);
	} else if (!stream->response) {
		/* Whole JSON shows that the last event is whole, even without the blank line after it. */
		take_line(stream);
		dispatch(stream);
		take_end(stream);
	}
	if (stream->overflowed)
		return check_limits(stream, 0, err);
	if (stream->response || stream->failure)
		return 0;
	if (stream->form == STREAM_PLAIN)
		return error_set(err, ERROR_TRANSIENT, "the server's answer is not a %s API response",
				 stream->protocol->name);
	return error_set(err, ERROR_TRANSIENT, "the stream ended before the model's answer was complete");
}
