/* tests/unit/llm/reading.h: takes a body through a protocol, as the client does. */
#pragma once

#include "llm/failure.h"
#include "llm/request.h"
#include "llm/stream.h"
#include "tests/unit/test.h"

static inline int feed(struct stream *stream, struct span body, size_t chunk, struct error *err)
{
	for (int verdict = 0; body.len && !verdict; body = span_skip(body, chunk))
		if ((verdict = stream_feed(stream, span_head(body, chunk), err)) < 0)
			return -1;
	return stream_finish(stream, err);
}

static inline struct endpoint endpoint_of(const struct protocol *protocol)
{
	return (struct endpoint){.url.origin = "server",
				 .protocol = protocol,
				 .model = "m",
				 .key_variable = "KEY",
				 .key = "hunter2"};
}

/* The request that follows `answer`, once each of its calls has the result "ok". */
static inline void print_next_request(struct buf *out, const struct protocol *protocol, struct answer *answer)
{
	AUTO_CONVERSATION *conversation = conversation_start("test", span_of("rules"), span_of("[]"));
	struct endpoint endpoint = endpoint_of(protocol);

	conversation_say(conversation, span_of("diff"));
	dialogue_name_calls(&answer->output, &conversation->history);
	conversation_take(conversation, answer);
	EACH(item, &answer->output)
		if (item->kind == ITEM_CALL)
			conversation_answer(conversation, item->call_id, span_of("ok"));
	request_print(out, &(struct llm_request){&(struct llm_options){0}, &endpoint, &(struct model){0},
						 conversation, "session", 100});
}
