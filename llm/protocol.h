/*
 * llm/protocol.h: all that differs between the APIs that assay speaks. Each is a file in llm/protocols/.
 *
 * A protocol builds from a stream the object that its server would have sent unstreamed, so that it needs
 * only one reader.
 */
#pragma once

#include "util/json.h"

struct answer;
struct llm_request;
struct stream;

struct protocol {
	const char *name;
	const char *dialect;	    /* the --dialect that suits an unknown server */
	const char *resource;	    /* below the base URL */
	const char *history_member; /* of a request */
	const char *output_member;  /* the array that shows a body to be a response of this protocol */
	const char *key_header;
	const char *version_header; /* a whole header, or NULL */

	/* Adds to a body that names the model and asks for a stream. */
	void (*write_request)(cJSON *body, const struct llm_request *request);
	/* Returns whether the event shows the model at work, as a keep-alive does not. */
	bool (*take_event)(struct stream *stream, cJSON *event);
	/* Hears "[DONE]" and the end of the stream. May be NULL. */
	void (*take_end)(struct stream *stream);
	void (*read_response)(struct answer *out, const cJSON *response);
};

extern const struct protocol responses_protocol, chat_protocol, messages_protocol;

/* Every protocol, ending in NULL. */
extern const struct protocol *const protocols[];
