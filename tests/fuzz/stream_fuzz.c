/* Any bytes as the body of an answer: nothing may crash, and where they are split may not matter. */
#include "llm/conversation.h"
#include "llm/failure.h"
#include "llm/response.h"
#include "llm/stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use_response(cJSON *response, struct buf *outcome)
{
	AUTO_CONVERSATION *conversation = conversation_start("fuzz", span_of(""), span_of("[]"));
	AUTO_REPLY reply = {0};
	struct usage used = response_usage(response);
	struct error err;

	response_mark_if_cut(response, 100);
	json_print(outcome, response);
	if (response_read(&reply, response, &err) < 0)
		return;
	if (!reply.text || (reply.cut_off && reply.calls.len))
		abort();
	conversation_extend(conversation, json_get(response, "output"), &used);
	conversation_forget_reasoning(conversation);
	conversation_mend_arguments(conversation);
}

static void read_in_chunks(struct span body, size_t chunk, struct buf *outcome)
{
	AUTO_STREAM stream = {.prefer_finished_items = body.len % 2};
	struct endpoint endpoint = {.url.origin = "http://127.0.0.1", .key_variable = "ASSAY_API_KEY"};
	struct failure failure = {0};

	while (body.len && stream_feed(&stream, span_head(body, chunk), &failure.error) == 0)
		body = span_skip(body, chunk);
	if (stream_finish(&stream, &failure.error) == 0 && stream.failure)
		failure_from_json(&failure, stream.failure, 200, &endpoint);
	buf_puts(outcome, failure.error.message);
	if (stream.response)
		use_response(stream.response, outcome);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span body = {(const char *)data, size};
	AUTO_BUF whole = {0};
	AUTO_BUF split = {0};

	read_in_chunks(body, size, &whole);
	read_in_chunks(body, 1 + size % 7, &split);
	if (!span_equal(buf_span(&whole), buf_span(&split)))
		abort();
	return 0;
}
