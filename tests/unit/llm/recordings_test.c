/*
 * Public recordings of real servers, each beside an independent reading of it, NAME.expect.json. They are not
 * in this repository: tests/llm/recordings.py makes a folder of them, which ASSAY_RECORDINGS names.
 */
#include "tests/unit/llm/reading.h"
#include "util/file.h"

#include <glob.h>

#define SHARED_RESPONSES "../shared/data/responses/recorded"
#define RECORDING_LIMIT (16 * MIB)

static void check_usage(const struct usage *used, const cJSON *expect)
{
	const cJSON *usage = json_get(expect, "usage");

	assert_int_equal(used->input_tokens, json_int(usage, "input_tokens", 0));
	assert_int_equal(used->cached_tokens, json_int(usage, "cached_tokens", 0));
	assert_int_equal(used->cache_write_tokens, json_int(usage, "cache_write_tokens", 0));
	assert_int_equal(used->output_tokens, json_int(usage, "output_tokens", 0));
	assert_true(json_get(expect, "cost") ? used->cost == json_number(expect, "cost", 0)
					     : isnan(used->cost));
}

/* Anthropic's client gives a call's input only as an object. */
static void check_call(const struct call *call, const cJSON *wanted)
{
	AUTO_JSON *input = NULL;
	struct error err;

	assert_string_equal(call->id, json_text(wanted, "call_id"));
	assert_string_equal(call->name, json_text(wanted, "name"));
	if (json_text(wanted, "arguments")) {
		assert_string_equal(call->arguments, json_text(wanted, "arguments"));
		return;
	}
	assert_ok(json_parse(&input, span_of(call->arguments), &err), err);
	assert_true(cJSON_Compare(input, json_get(wanted, "input"), true));
}

static void check_reply(const struct answer *answer, const cJSON *expect)
{
	AUTO_REPLY reply = {0};
	const cJSON *calls = json_get(expect, "calls"), *types = json_get(expect, "item_types");
	struct error err;

	if (types)
		assert_int_equal(answer->output.len, cJSON_GetArraySize(types));
	for (int i = 0; i < cJSON_GetArraySize(types); i++)
		assert_string_equal(json_text(answer->output.items[i].original, "type"),
				    cJSON_GetArrayItem(types, i)->valuestring);
	if (json_get(expect, "refusal")) {
		assert_int_equal(answer_check(answer, &err), -1);
		assert_contains(err.message, "refused");
		assert_contains(err.message, json_text(expect, "refusal"));
		return;
	}
	assert_ok(answer_check(answer, &err), err);
	answer_to_reply(&reply, answer);
	assert_string_equal(reply.text, json_text(expect, "text"));
	assert_int_equal(reply.cut_off, streq(json_text(expect, "status"), "incomplete"));
	assert_int_equal(reply.calls.len, reply.cut_off ? 0 : cJSON_GetArraySize(calls));
	EACH(call, &reply.calls)
		check_call(call, cJSON_GetArrayItem(calls, (int)(call - reply.calls.items)));
}

static void join_strings(struct buf *out, const cJSON *json, const char *key)
{
	const cJSON *child;

	buf_add(out, span_of(json_text(json, key)));
	cJSON_ArrayForEach(child, json)
		if (!streq(child->string, "input"))
			join_strings(out, child, key);
}

/* `wanted` gives, for each name, all the strings of that name which the model's turn must carry back. */
static void check_sent_back(const struct protocol *protocol, struct answer *answer, const cJSON *wanted)
{
	AUTO_BUF body = {0};
	AUTO_JSON *request = NULL;
	const cJSON *strings, *message;
	struct error err;

	print_next_request(&body, protocol, answer);
	assert_ok(json_parse(&request, buf_span(&body), &err), err);
	const cJSON *messages = json_get(request, "messages");

	cJSON_ArrayForEach(strings, wanted) {
		AUTO_BUF sent = {0};

		cJSON_ArrayForEach(message, messages)
			if (streq(json_text(message, "role"), "assistant"))
				join_strings(&sent, message, strings->string);
		assert_string_equal(buf_text(&sent), strings->valuestring);
	}
}

static void check_recording(const struct protocol *protocol, const struct buf *body, size_t chunk,
			    const cJSON *expect)
{
	AUTO_STREAM stream = {protocol, .prefer_finished_items = chunk % 2};
	AUTO_ANSWER answer = ANSWER_START;
	struct endpoint endpoint = endpoint_of(protocol);
	struct http_response http = {.status = json_int(expect, "http_status", 0), .body = *body};
	struct failure failure = {0};
	const cJSON *error = json_get(expect, "error");

	if (http.status != 200) {
		failure_from_http(&failure, &http, &endpoint);
	} else {
		assert_ok(feed(&stream, buf_span(body), chunk, &failure.error), failure.error);
		protocol->read_response(&answer, stream.response);
		if (stream.failure)
			failure_from_json(&failure, stream.failure, 200, &endpoint);
	}
	if (json_get(expect, "usage") || !error)
		check_usage(&answer.usage, expect);
	if (error) {
		assert_contains(failure.error.message, json_text(error, "message"));
		assert_int_equal(failure.attempts > 1, json_is_true(error, "passes"));
		return;
	}
	assert_null(stream.failure);
	check_reply(&answer, expect);
	if (json_get(expect, "sent_back"))
		check_sent_back(protocol, &answer, json_get(expect, "sent_back"));
}

/* ASSAY_EVERY_CHUNK=1 tries every size, which takes minutes under the sanitizers. */
static size_t next_chunk(size_t chunk)
{
	return getenv("ASSAY_EVERY_CHUNK") ? chunk + 1 : 7 * chunk + 1;
}

static void check_file(const struct protocol *protocol, const char *path)
{
	AUTO_BUF text = {0};
	AUTO_BUF body = {0};
	AUTO_JSON *expect = NULL;
	struct error err;

	assert_ok(file_read(&text, path, RECORDING_LIMIT, &err), err);
	assert_ok(json_parse(&expect, buf_span(&text), &err), err);
	AUTO_FREE char *recording = xformat("%.*s%s", (int)(strlen(path) - strlen("expect.json")), path,
					    json_get(expect, "terminal_event") ? "sse" : "json");

	print_message("%s\n", recording);
	assert_ok(file_read(&body, recording, RECORDING_LIMIT, &err), err);
	for (size_t chunk = 1; chunk < body.len; chunk = next_chunk(chunk))
		check_recording(protocol, &body, chunk, expect);
	check_recording(protocol, &body, body.len, expect);
}

static void check_folder(const struct protocol *protocol, const char *folder)
{
	AUTO_FREE char *pattern = xformat("%s/*.expect.json", folder);
	AUTO(globfree) glob_t found = {0};

	assert_int_equal(glob(pattern, 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++)
		check_file(protocol, found.gl_pathv[i]);
	print_message("%zu recordings of %s were read\n", found.gl_pathc, protocol->name);
}

static void responses_are_read(void **state)
{
	(void)state;
	if (!file_exists(SHARED_RESPONSES)) {
		print_message("no recordings in " SHARED_RESPONSES "\n");
		skip();
	}
	check_folder(&responses_protocol, SHARED_RESPONSES);
}

static void others_are_read(void **state)
{
	const struct protocol *protocol = *state;
	const char *root = getenv("ASSAY_RECORDINGS");

	if (!root) {
		print_message("ASSAY_RECORDINGS names no folder of recordings\n");
		skip();
	}
	AUTO_FREE char *folder = xformat("%s/%s", root, protocol->dialect);

	check_folder(protocol, folder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(responses_are_read),
		{"chat_is_read", others_are_read, .initial_state = (void *)&chat_protocol},
		{"messages_are_read", others_are_read, .initial_state = (void *)&messages_protocol},
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
