/* llm/stream.h: reads the body of a 2xx answer, an event stream or plain JSON, split anywhere. */
#pragma once

#include "llm/assembly.h"
#include "llm/protocol.h"

/* The most that one event, a plain body, or all of the model's output may hold. */
#define STREAM_EVENT_LIMIT (16 * MIB)
#define STREAM_PIECE_LIMIT 1024

enum stream_form {
	STREAM_UNDECIDED,
	STREAM_EVENTS,
	STREAM_PLAIN
};

/* An element of one of the response's lists: a call, say, or a block of text. */
struct piece {
	const char *list;
	double index; /* the server's, which is only ever compared; INFINITY if it gave none */
	size_t arrival;
	struct assembly assembly;
};

/* With `protocol` set and the rest zero, it is ready to read. */
struct stream {
	const struct protocol *protocol;
	/* OpenAI wants reasoning back as `response.output_item.done` gave it. */
	bool prefer_finished_items;

	cJSON *response;     /* the final response object */
	cJSON *failure;	     /* the first event, response or body that reported an error */
	size_t events;	     /* so far; comments and keep-alives are none */
	size_t output_bytes; /* of the model's output, so far */

	/* What the protocol has of the response. */
	struct assembly outline, message;
	ARRAY(struct piece) pieces;
	size_t kept_bytes; /* of events that were kept whole */
	bool lost_event;   /* one did not parse, so what is built from fragments has a hole */

	enum stream_form form;
	struct buf pending, data; /* the unfinished line or plain body; the unfinished event */
	bool overflowed;
};

#define AUTO_STREAM AUTO(stream_release) struct stream

void stream_release(struct stream *stream);

/* Returns 0 for more, 1 once the response is there, and -1 past a limit. */
int stream_feed(struct stream *stream, struct span bytes, struct error *err);

/* After the last byte. Succeeds if there is a response or a failure; both may be there. */
int stream_finish(struct stream *stream, struct error *err);

/* The rest is for protocols. A piece's address holds until the next is added. */

struct assembly *stream_add_piece(struct stream *stream, const char *list, double index);

/* The latest piece of `list` that has this index, or any if it is INFINITY; or NULL. */
struct assembly *stream_find_piece(const struct stream *stream, const char *list, double index);

/* Puts the pieces in the order of their indexes, rather than of their arrival. */
void stream_sort_pieces(struct stream *stream);

/* Hands over the pieces of `list` as an array. */
cJSON *stream_take_pieces(struct stream *stream, const char *list);

/* Counts the strings in a fragment of the model's output, for the bill of a stream that breaks. */
void stream_count_output(struct stream *stream, const cJSON *fragment);

/* Takes `response` over, and ends the reading. */
void stream_conclude(struct stream *stream, cJSON *response);

void stream_note_failure(struct stream *stream, const cJSON *json);
