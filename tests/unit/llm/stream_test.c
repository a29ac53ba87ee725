/* Bodies as servers send them, read to a reply or a failure, wherever the bytes are split. */
#include "llm/failure.h"
#include "llm/response.h"
#include "llm/stream.h"
#include "tests/unit/test.h"
#include "util/file.h"

#include <glob.h>
#include <math.h>

#define RECORDINGS "../shared/data/responses/recorded"

/* The bodies below use ' for ", to stay readable. */
#define EVENT(json) "data: " json "\n\n"
#define MESSAGE(text) "{'type':'message','content':[{'type':'output_text','text':'" text "'}]}"
#define CALL(id) "{'type':'function_call','call_id':'" id "','name':'f','arguments':'{}'}"
#define ITEM(index, item)                                                                                    \
	EVENT("{'type':'response.output_item.done','output_index':" #index ",'item':" item "}")
#define END(event, members) "{'type':'response." event "','response':{" members "}}"
#define COMPLETED(items) END("completed", "'status':'completed','error':null,'output':[" items "]")
#define CUT "retry: the stream ended before"

static const struct endpoint endpoint = {.url.origin = "server", .key_variable = "KEY", .key = "hunter2"};

static const struct example {
	const char *name, *body, *outcome;
} examples[] = {
	{"keep-alives", ":\n\n: PROCESSING\n\n" EVENT(COMPLETED(MESSAGE("hi"))) EVENT("[DONE]"), "hi"},
	{"CRLF, BOM, no space",
	 "\xef\xbb\xbf"
	 "data:" COMPLETED(MESSAGE("h\xc3\xa9")) "\r\n\r\n",
	 "h\xc3\xa9"},
	{"several data lines",
	 "event: x\ndata: {'type':'response.done',\ndata: 'response':{'output':[" CALL("a") "]}}\n\n", "[a]"},
	{"no last blank line", "data: " COMPLETED(MESSAGE("hi")), "hi"},
	{"unknown things", EVENT("{'type':'new'}") EVENT("7") EVENT(COMPLETED("{'type':'new'}," CALL("a"))),
	 "[a]"},
	{"items out of order", ITEM(1, CALL("b")) ITEM(0, CALL("a")) EVENT(COMPLETED("")), "[a][b]"},
	{"the response counts", ITEM(0, CALL("early")) EVENT(COMPLETED(CALL("final"))), "[final]"},
	{"padded plain body", " \n\n {'status':'completed','output':[" MESSAGE("a") "," MESSAGE("b") "]}",
	 "ab"},
	{"status before event name",
	 EVENT(END("completed", "'status':'incomplete','output':[" CALL("a") "]")), "cut off"},
	{"half a call", EVENT(COMPLETED(CALL("a") ",{'type':'function_call','status':'incomplete'}")),
	 "cut off"},
	{"content filter", EVENT(END("incomplete", "'incomplete_details':{'reason':'content_filter'}")),
	 "final: the model refused"},
	{"refusal",
	 EVENT(COMPLETED("{'type':'message','content':[{'type':'refusal','refusal':'no\\u001b'}]}")),
	 "final: the model refused to review this change (no\\"},
	{"call with no id", EVENT(COMPLETED("{'type':'function_call','name':'f'}")),
	 "retry: the server sent a tool"},
	{"cancelled", EVENT(END("done", "'status':'cancelled'")), "retry: the model's answer ended with"},
	{"no terminal event", ITEM(0, CALL("a")) EVENT("[DONE]"), CUT},
	{"torn terminal event", ITEM(0, CALL("a")) "data: {'type':'response.completed','response':{", CUT},
	{"only padding", "\n \n", CUT},
	{"a web page", "<html>\ndata: {}\n\n", "retry: the server's answer is not"},
	{"a chat completion", "{'choices':[]}", "retry: the server's answer is not"},
	{"failed", EVENT(END("failed", "'error':{'code':'server_error','message':'m'}")),
	 "retry: server failed (m)"},
	{"failed without a word", EVENT(END("failed", "")), "retry: server failed (no reason given)"},
	{"error_type before code",
	 "{'status':'failed','error_type':'authentication','error':{'code':'server_error','message':'hunter2'}}",
	 "final: server did not accept the key ([REDACTED:"},
	{"flat error", EVENT("{'type':'error','code':'cyber_policy','message':'m'}"),
	 "final: server refused"},
	{"response.error", EVENT("{'type':'response.error','error':{'code':429,'message':'m'}}"),
	 "retry: server is limiting requests (m)"},
	{"untyped error",
	 EVENT("{'error':{'code':502,'message':'m','metadata':{'raw':'why'}},'user_id':'u'}"),
	 "retry: server failed (m: why); try again later"},
	{"error as the body", "{'error':{'code':400,'message':'maximum context length is 8'}}",
	 "final: server found the conversation too long"},
	{"error, then success", EVENT("{'error':'m'}") EVENT(COMPLETED(CALL("a"))),
	 "retry: server failed (m)"},
	{"no credit", "{'error':{'code':402,'metadata':{'limit_source':'openrouter_credits'}}}",
	 "final: server wants payment"},
	{"credit in flight",
	 "{'error':{'code':402,'metadata':{'limit_source':'openrouter_in_flight_budget'}}}",
	 "retry: server is limiting"},
	{"availability decides", "{'error':{'code':503,'availability':{'retryable':false}}}",
	 "final: server failed"},
};

static int feed(struct stream *stream, struct span body, size_t chunk, struct error *err)
{
	for (int verdict = 0; body.len && !verdict; body = span_skip(body, chunk))
		if ((verdict = stream_feed(stream, span_head(body, chunk), err)) < 0)
			return -1;
	return stream_finish(stream, err);
}

static char *with_quotes(const char *text)
{
	char *copy = xstrdup(text);

	for (char *at = copy; (at = strchr(at, '\''));)
		*at = '"';
	return copy;
}

static char *outcome_of(struct span body, size_t chunk)
{
	AUTO_STREAM stream = {0};
	AUTO_REPLY reply = {0};
	struct failure failure = {0};
	struct buf text = {0};
	struct error err = {0};

	if (feed(&stream, body, chunk, &err) == 0 && stream.failure) {
		failure_from_json(&failure, stream.failure, 200, &endpoint);
		return xformat("%s: %s", failure.attempts > 1 ? "retry" : "final", failure.error.message);
	}
	if (!stream.response || response_read(&reply, stream.response, &err) < 0)
		return xformat("%s: %s", err.kind == ERROR_TRANSIENT ? "retry" : "final", err.message);
	buf_puts(&text, reply.cut_off ? "cut off" : reply.text);
	EACH(call, &reply.calls)
		buf_printf(&text, "[%s]", call->id);
	return buf_take(&text);
}

static void example_is_read(void **state)
{
	const struct example *example = *state;
	AUTO_FREE char *body = with_quotes(example->body);

	for (size_t chunk = 1; chunk <= strlen(body); chunk++) {
		AUTO_FREE char *outcome = outcome_of(span_of(body), chunk);

		if (strchr(example->outcome, ':'))
			assert_contains(outcome, example->outcome);
		else
			assert_string_equal(outcome, example->outcome);
	}
}

static void openai_gets_its_finished_items_back(void **state)
{
	AUTO_STREAM stream = {.prefer_finished_items = true};
	AUTO_FREE char *body = with_quotes(ITEM(0, "{'blob':'done'}") EVENT(COMPLETED("{'blob':'final'}")));
	struct error err;

	(void)state;
	assert_ok(feed(&stream, span_of(body), 5, &err), err);
	assert_string_equal(json_text(json_get(stream.response, "output")->child, "blob"), "done");
}

static void an_endless_event_is_refused(void **state)
{
	const char *const repeats[] = {"x", "\ndata: x"};

	(void)state;
	for (size_t i = 0; i < COUNT(repeats); i++) {
		AUTO_STREAM stream = {0};
		AUTO_FREE char *chunk = xformat("%65536s", "");
		struct error err;
		size_t fed = 0;

		memset(chunk, 'x', 65536);
		memcpy(chunk, repeats[i], strlen(repeats[i]));
		while (fed < 2 * STREAM_EVENT_LIMIT && stream_feed(&stream, span_of(chunk), &err) == 0)
			fed += 65536;
		assert_in_range(fed, STREAM_EVENT_LIMIT - MIB, STREAM_EVENT_LIMIT + MIB);
		assert_contains(err.message, "larger than the limit of 16 MiB");
	}
}

static void check_usage(const cJSON *response, const cJSON *expect)
{
	struct usage used = response_usage(response);
	const cJSON *usage = json_get(expect, "usage");

	assert_int_equal(used.input_tokens, json_int(usage, "input_tokens", 0));
	assert_int_equal(used.cached_tokens, json_int(usage, "cached_tokens", 0));
	assert_int_equal(used.cache_write_tokens, json_int(usage, "cache_write_tokens", 0));
	assert_int_equal(used.output_tokens, json_int(usage, "output_tokens", 0));
	assert_true(json_get(expect, "cost") ? used.cost == json_number(expect, "cost", 0)
					     : isnan(used.cost));
}

static void check_reply(const cJSON *response, const cJSON *expect)
{
	AUTO_REPLY reply = {0};
	const cJSON *calls = json_get(expect, "calls"), *types = json_get(expect, "item_types");
	const cJSON *output = json_get(response, "output");
	struct error err;

	assert_int_equal(cJSON_GetArraySize(output), cJSON_GetArraySize(types));
	for (int i = 0; i < cJSON_GetArraySize(types); i++)
		assert_string_equal(json_text(cJSON_GetArrayItem(output, i), "type"),
				    cJSON_GetArrayItem(types, i)->valuestring);
	if (json_get(expect, "refusal")) {
		assert_int_equal(response_read(&reply, response, &err), -1);
		assert_contains(err.message, json_text(expect, "refusal"));
		return;
	}
	assert_ok(response_read(&reply, response, &err), err);
	assert_string_equal(reply.text, json_text(expect, "text"));
	assert_int_equal(reply.cut_off, streq(json_text(expect, "status"), "incomplete"));
	assert_int_equal(reply.calls.len, reply.cut_off ? 0 : cJSON_GetArraySize(calls));
	EACH(call, &reply.calls) {
		const cJSON *wanted = cJSON_GetArrayItem(calls, (int)(call - reply.calls.items));

		assert_string_equal(call->id, json_text(wanted, "call_id"));
		assert_string_equal(call->name, json_text(wanted, "name"));
		assert_string_equal(call->arguments, json_text(wanted, "arguments"));
	}
}

static void check_recording(const struct buf *body, size_t chunk, const cJSON *expect)
{
	AUTO_STREAM stream = {.prefer_finished_items = chunk % 2};
	struct http_response http = {.status = json_int(expect, "http_status", 0), .body = *body};
	struct failure failure = {0};

	if (http.status != 200) {
		failure_from_http(&failure, &http, &endpoint);
	} else {
		assert_ok(feed(&stream, buf_span(body), chunk, &failure.error), failure.error);
		check_usage(stream.response, expect);
		if (stream.failure)
			failure_from_json(&failure, stream.failure, 200, &endpoint);
	}
	if (json_get(expect, "error")) { /* none of the recorded errors would pass with time */
		assert_contains(failure.error.message, json_text(json_get(expect, "error"), "message"));
		assert_int_equal(failure.attempts, 1);
	} else {
		assert_null(stream.failure);
		check_reply(stream.response, expect);
	}
}

/* ASSAY_EVERY_CHUNK=1 tries every size, which takes minutes under the sanitizers. */
static size_t next_chunk(size_t chunk)
{
	return chunk < 48 || getenv("ASSAY_EVERY_CHUNK") ? chunk + 1 : chunk + chunk / 3;
}

static void recordings_are_read(void **state)
{
	AUTO(globfree) glob_t found = {0};

	(void)state;
	if (glob(RECORDINGS "/*.expect.json", 0, NULL, &found) != 0) {
		print_message("no recordings in " RECORDINGS "\n");
		skip();
	}
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *path = found.gl_pathv[i];
		AUTO_BUF text = {0};
		AUTO_BUF body = {0};
		AUTO_JSON *expect = NULL;
		struct error err;

		assert_ok(file_read(&text, path, MIB, &err), err);
		assert_ok(json_parse(&expect, buf_span(&text), &err), err);
		AUTO_FREE char *recording =
			xformat("%.*s%s", (int)(strlen(path) - strlen("expect.json")), path,
				json_get(expect, "terminal_event") ? "sse" : "json");

		print_message("%s\n", recording);
		assert_ok(file_read(&body, recording, MIB, &err), err);
		for (size_t chunk = 1; chunk < body.len; chunk = next_chunk(chunk))
			check_recording(&body, chunk, expect);
		check_recording(&body, body.len, expect);
	}
}

int main(void)
{
	struct CMUnitTest tests[3 + COUNT(examples)] = {
		cmocka_unit_test(recordings_are_read),
		cmocka_unit_test(openai_gets_its_finished_items_back),
		cmocka_unit_test(an_endless_event_is_refused),
	};

	for (size_t i = 0; i < COUNT(examples); i++)
		tests[3 + i] = (struct CMUnitTest){.name = examples[i].name,
						   .test_func = example_is_read,
						   .initial_state = (void *)&examples[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
