/*
 * Any bytes as the body of an answer, in each protocol. Nothing may crash, where the bytes are split may not
 * matter, and the request that sends the answer back must be JSON.
 */
#include "llm/failure.h"
#include "llm/request.h"
#include "llm/stream.h"
#include "llm/transcript.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void send_back(const struct endpoint *endpoint, struct answer *answer, unsigned concessions)
{
	AUTO_CONVERSATION *conversation = conversation_start("fuzz", span_of(""), span_of("[]"));
	AUTO_REPLY reply = {0};
	AUTO_BUF body = {0};

	dialogue_name_calls(&answer->output, &conversation->history);
	conversation_take(conversation, answer);
	answer_to_reply(&reply, answer);
	EACH(call, &reply.calls)
		conversation_answer(conversation, call->id, span_of("ok"));
	conversation_say(conversation, span_of("go on"));
	request_print(&body, &(struct llm_request){&(struct llm_options){0}, endpoint, &(struct model){0},
						   conversation, "session", 100, concessions});
	AUTO_JSON *logged = transcript_request(conversation, endpoint->protocol, buf_span(&body));

	if (!logged->child || (reply.cut_off && reply.calls.len))
		abort();
}

static void use_response(const struct endpoint *endpoint, const cJSON *response, struct buf *outcome)
{
	AUTO_ANSWER answer = ANSWER_START;
	AUTO_JSON *event = cJSON_CreateObject();

	endpoint->protocol->read_response(&answer, response);
	transcript_add_answer(event, endpoint->protocol, response, &answer);
	json_print(outcome, event);
	if (answer_check(&answer, &(struct error){0}) == 0)
		send_back(endpoint, &answer, (unsigned)outcome->len);
}

static void read_in_chunks(const struct protocol *protocol, struct span body, size_t chunk,
			   struct buf *outcome)
{
	AUTO_STREAM stream = {protocol, .prefer_finished_items = body.len % 2};
	struct endpoint endpoint = {
		.url.origin = "http://127.0.0.1", .protocol = protocol, .key_variable = "ASSAY_API_KEY"};
	struct failure failure = {0};

	while (body.len && stream_feed(&stream, span_head(body, chunk), &failure.error) == 0)
		body = span_skip(body, chunk);
	if (stream_finish(&stream, &failure.error) == 0 && stream.failure)
		failure_from_json(&failure, stream.failure, 200, &endpoint);
	buf_puts(outcome, failure.error.message);
	if (stream.response)
		use_response(&endpoint, stream.response, outcome);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span body = {(const char *)data, size};

	for (const struct protocol *const *protocol = protocols; *protocol; protocol++) {
		AUTO_BUF whole = {0};
		AUTO_BUF split = {0};

		read_in_chunks(*protocol, body, size, &whole);
		read_in_chunks(*protocol, body, 1 + size % 7, &split);
		if (!span_equal(buf_span(&whole), buf_span(&split)))
			abort();
	}
	return 0;
}
