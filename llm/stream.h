/* llm/stream.h: reads the body of a 2xx answer, an event stream or plain JSON, split anywhere. */
#pragma once

#include "util/json.h"

/* The most that one event, or a plain body, may hold. */
#define STREAM_EVENT_LIMIT (16 * MIB)

enum stream_form {
	STREAM_UNDECIDED,
	STREAM_EVENTS,
	STREAM_PLAIN
};

struct finished_item {
	double index;
	size_t arrival;
	cJSON *json;
};

/* All zero is ready to read. */
struct stream {
	/* OpenAI wants reasoning back as `response.output_item.done` gave it. */
	bool prefer_finished_items;

	cJSON *response;    /* the final response object; its "output" is an array */
	cJSON *failure;	    /* the first event, response or body that reported an error */
	size_t events;	    /* so far; comments and keep-alives are none */
	size_t delta_bytes; /* of output seen so far */

	enum stream_form form;
	struct buf pending, data; /* the unfinished line or plain body; the unfinished event */
	ARRAY(struct finished_item) items;
	size_t item_bytes;
};

#define AUTO_STREAM AUTO(stream_release) struct stream

void stream_release(struct stream *stream);

/* Returns 0 for more, 1 once the response is there, and -1 past STREAM_EVENT_LIMIT. */
int stream_feed(struct stream *stream, struct span bytes, struct error *err);

/* After the last byte. Succeeds if there is a response or a failure; both may be there. */
int stream_finish(struct stream *stream, struct error *err);
