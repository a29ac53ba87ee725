/* Bodies as servers send them, read to a reply or a failure, wherever the bytes are split. */
#include "tests/unit/llm/reading.h"

/* The bodies below use ' for ", to stay readable. */
#define EVENT(json) "data: " json "\n\n"
#define MESSAGE(text) "{'type':'message','content':[{'type':'output_text','text':'" text "'}]}"
#define CALL(id) "{'type':'function_call','call_id':'" id "','name':'f','arguments':'{}'}"
#define ITEM(index, item)                                                                                    \
	EVENT("{'type':'response.output_item.done','output_index':" #index ",'item':" item "}")
#define END(event, members) "{'type':'response." event "','response':{" members "}}"
#define COMPLETED(items) END("completed", "'status':'completed','error':null,'output':[" items "]")
#define CUT "retry: the stream ended before"

#define DELTA(members) EVENT("{'choices':[{'delta':{" members "}}]}")
#define FRAGMENT(members) DELTA("'tool_calls':[{" members "}]")
#define FUNCTION(name, arguments) "'function':{'name':'" name "','arguments':'" arguments "'}"
#define MORE(arguments) "'function':{'arguments':'" arguments "'}"
#define REASON(reason) EVENT("{'choices':[{'delta':{},'finish_reason':'" reason "'}]}")
#define USAGE(members) EVENT("{'choices':[],'usage':{" members "}}")
#define STOP REASON("stop") EVENT("[DONE]")
#define A_CALL FRAGMENT("'index':0,'id':'a'," FUNCTION("f", "{}"))
#define DETAIL(members) DELTA("'reasoning_details':[{" members "}]")

#define START(usage) EVENT("{'type':'message_start','message':{'content':[],'usage':{" usage "}}}")
#define BLOCK(index, members)                                                                                \
	EVENT("{'type':'content_block_start','index':" #index ",'content_block':{" members "}}")
#define GROW(index, members)                                                                                 \
	EVENT("{'type':'content_block_delta','index':" #index ",'delta':{'type':'d'," members "}}")
#define USE(index, id) BLOCK(index, "'type':'tool_use','id':'" id "','name':'f','input':{}")
#define CLOSE(reason, usage)                                                                                 \
	EVENT("{'type':'message_delta','delta':{'stop_reason':'" reason "'},'usage':{" usage "}}")           \
	EVENT("{'type':'message_stop'}")
#define FAULT(type) EVENT("{'type':'error','error':{'type':'" type "','message':'m'}}")

struct example {
	const char *name, *body;
	const char *outcome; /* part of an error, or else the text and the ids of the calls */
	const char *sent;    /* part of the next request, or NULL */
	const char *tokens;  /* "input cached written output", or NULL */
	const struct protocol *protocol;
};

static struct example responses_examples[] = {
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
	{"call with no id", EVENT(COMPLETED("{'type':'function_call','name':'f'}")), "[call00001]"},
	{"call with no name", EVENT(COMPLETED("{'type':'function_call','call_id':'a'}")),
	 "retry: the server sent a tool"},
	{"one id twice", EVENT(COMPLETED(CALL("a") "," CALL("a") "," CALL("call00001"))),
	 "[a][call00001][call00002]"},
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

// clang-format off
static struct example chat_examples[] = {
	{"chat: text", DELTA("'content':null") DELTA("'content':'h'") ": wait\n\n" DELTA("'content':'i'") STOP, "hi",
	 "{'role':'assistant','content':'hi'}]"},
	{"chat: interleaved calls",
	 FRAGMENT("'index':1,'id':'b'," FUNCTION("g", "{")) FRAGMENT("'index':0,'id':'a'," FUNCTION("f", ""))
	 FRAGMENT("'index':1,'id':null," MORE("}")) FRAGMENT("'index':0,'id':''," FUNCTION("", "{ }")) STOP, "[a][b]",
	 "[{'id':'a','function':{'name':'f','arguments':'{ }'},'type':'function'},"
	 "{'id':'b','function':{'name':'g','arguments':'{}'},'type':'function'}],'content':null},"
	 "{'role':'tool','tool_call_id':'a','content':'ok'},{'role':'tool','tool_call_id':'b'"},
	{"chat: whole calls in one chunk",
	 DELTA("'tool_calls':[{'index':0,'id':'a'," FUNCTION("f", "{}") "},{'index':1,'id':'b'," FUNCTION("f", "{}") "}]") STOP,
	 "[a][b]"},
	{"chat: one index for all", A_CALL FRAGMENT("'index':0,'id':'b'," FUNCTION("f", "")) STOP, "[a][b]"},
	{"chat: no index and no id", FRAGMENT("'id':''," FUNCTION("f", "{}")) FRAGMENT("'id':''," FUNCTION("f", "{")) FRAGMENT(MORE("}")) STOP,
	 "[call00001][call00002]", "{'id':'call00002','function':{'name':'f','arguments':'{}'},"},
	{"chat: the name in every fragment",
	 FRAGMENT("'id':'a'," FUNCTION("f", "{\\'x\\':")) FRAGMENT("'id':'a'," FUNCTION("f", "{}}")) STOP, "[a]", "{\\'x\\':{}}'"},
	{"chat: a huge index", FRAGMENT("'index':1e300,'id':'b'," FUNCTION("f", "")) FRAGMENT("'index':-7,'id':'a'," FUNCTION("f", "")) STOP, "[a][b]"},
	{"chat: arguments as an object", FRAGMENT("'id':'a','function':{'name':'f','arguments':{'x':1}}") STOP, "[a]", "'arguments':'{\\'x\\':1}'"},
	{"chat: Gemini's signature on a call", A_CALL FRAGMENT("'extra_content':{'google':{'thought_signature':'s'}}") STOP,
	 "[a]", "{'id':'a','extra_content':{'google':{'thought_signature':'s'}},"},
	{"chat: and on the message",
	 DELTA("'extra_content':{'google':{'thought_signature':'s'}}") DELTA("'extra_content':{'google':{'thought':true}}") A_CALL STOP,
	 "[a]", "'assistant','extra_content':{'google':{'thought_signature':'s','thought':true}}"},
	{"chat: DeepSeek's reasoning", DELTA("'reasoning_content':'h'") DELTA("'reasoning_content':'m'") DELTA("'reasoning_content':null") A_CALL STOP,
	 "[a]", "'reasoning_content':'hm'"},
	{"chat: even when empty", DELTA("'reasoning_content':''") A_CALL STOP, "[a]", "'reasoning_content':''"},
	{"chat: OpenRouter's details",
	 DETAIL("'type':'t','index':0,'format':'x','text':'h','signature':''") DETAIL("'type':'t','index':0,'format':'x','text':'m'")
	 DETAIL("'type':'t','index':0,'signature':'s'") DETAIL("'type':'e','index':0,'data':'1'") DETAIL("'type':'e','index':0,'data':'2'") A_CALL STOP,
	 "[a]", "'reasoning_details':[{'type':'t','index':0,'format':'x','signature':'s','text':'hm'},"
	 "{'type':'e','index':0,'data':'1'},{'type':'e','index':0,'data':'2'}]"},
	{"chat: LiteLLM's blocks",
	 DELTA("'thinking_blocks':[{'thinking':'a'},{'thinking':'','signature':'s'},{'thinking':'b'},{'signature':'t'}]") A_CALL STOP,
	 "[a]", "'thinking_blocks':[{'signature':'s','thinking':'a'},{'signature':'t','thinking':'b'}]"},
	{"chat: Mistral's thinking",
	 DELTA("'content':[{'type':'thinking','thinking':[{'type':'text','text':'h'}]}]")
	 DELTA("'content':[{'type':'thinking','thinking':[{'text':'m'}]},{'type':'text','text':'a'}]") DELTA("'content':'b'") STOP,
	 "ab", "'content':[{'type':'thinking','thinking':[{'type':'text','text':'hm'}]},{'type':'text','text':'ab'}]"},
	{"chat: thought alone is not sent back", DELTA("'reasoning':'hm'") STOP, "", "'content':'diff'}]"},
	{"chat: usage after the reason",
	 REASON("stop") USAGE("'prompt_tokens':9,'completion_tokens':2,'prompt_tokens_details':{'cached_tokens':4,'cache_write_tokens':3}") STOP,
	 "", NULL, "9 4 3 2"},
	{"chat: Groq's usage, and no [DONE]", EVENT("{'choices':[{'finish_reason':'stop'}],'x_groq':{'usage':{'prompt_tokens':9}}}"), "", NULL, "9 0 0 0"},
	{"chat: thinking in the total alone", USAGE("'prompt_tokens':9,'completion_tokens':2,'total_tokens':50") STOP, "", NULL, "9 0 0 41"},
	{"chat: cut off, then stop", A_CALL REASON("length") STOP, "cut off"},
	{"chat: no reason", A_CALL EVENT("[DONE]"), CUT},
	{"chat: a lost fragment", A_CALL EVENT("{'choices':[{'del") STOP, CUT},
	{"chat: filtered", REASON("content_filter: PROHIBITED"), "final: the model refused"},
	{"chat: refusal", DELTA("'refusal':'n'") DELTA("'refusal':'o'") STOP, "final: the model refused to review this change (no)"},
	{"chat: ends in error", A_CALL REASON("error"), "retry: the model's answer ended with the status"},
	{"chat: error in a chunk", A_CALL EVENT("{'error':{'code':502,'message':'m'}}") STOP, "retry: server failed (m)"},
	{"chat: error in a choice", EVENT("{'choices':[{'error':{'code':429,'message':'m'}}]}"), "retry: server is limiting"},
	{"chat: a bad call", EVENT("{'error':{'type':'invalid_request_error','code':'tool_use_failed'}}"), "retry: server could not read"},
	{"chat: error in an array", "[{'error':{'code':400,'message':'API key not valid'}}]", "final: server did not accept the key"},
	{"chat: plain", "{'choices':[{'message':{'content':'a','tool_calls':[{'id':'b'," FUNCTION("f", "") "}]}}]}", "a[b]", "'arguments':'{}'"},
	{"chat: another protocol", "{'output':[]}", "retry: the server's answer is not a Chat Completions"},
};

static struct example messages_examples[] = {
	{"messages: text", START("") EVENT("{'type':'ping'}") BLOCK(0, "'type':'text','text':'h'") GROW(0, "'text':'i'") CLOSE("end_turn", ""),
	 "hi", "{'role':'assistant','content':[{'type':'text','text':'hi'}]}"},
	{"messages: input goes back as it was written",
	 START("") USE(0, "a") GROW(0, "'partial_json':'{\\'n\\': 90071992547409931, '") GROW(0, "'partial_json':'\\'s\\':\\'\\\\u0000\\'}'") CLOSE("tool_use", ""),
	 "[a]", "'input':{'n': 90071992547409931, 's':'\\u0000'}}]}"},
	{"messages: no fragments", START("") BLOCK(0, "'type':'text','text':' '") USE(1, "a") GROW(1, "'partial_json':''") USE(2, "a") CLOSE("tool_use", ""),
	 " [a][call00001]", "'content':[{'type':'tool_use','id':'a','name':'f','input':{}},{'type':'tool_use','id':'call00001','name':'f','input':{}}]},"
	 "{'role':'user','content':[{'type':'tool_result','tool_use_id':'a','content':'ok'},{'type':'tool_result'"},
	{"messages: input that is no object", START("") USE(0, "a") GROW(0, "'partial_json':'{'") CLOSE("tool_use", ""), "[a]", "'input':{'malformed':'{'}"},
	{"messages: a bare line break", START("") USE(0, "a") GROW(0, "'partial_json':'{\\'s\\':\\'\\n\\'}'") CLOSE("tool_use", ""), "[a]", "'input':{'s':'\\n'}"},
	{"messages: thinking",
	 START("") BLOCK(0, "'type':'thinking','thinking':'','signature':''") GROW(0, "'signature':'s'") BLOCK(1, "'type':'redacted_thinking','data':'d'")
	 BLOCK(2, "'type':'thinking'") GROW(2, "'thinking':'h'") GROW(2, "'thinking':'m'") USE(3, "a") CLOSE("tool_use", ""),
	 "[a]", "[{'type':'thinking','thinking':'','signature':'s'},{'type':'redacted_thinking','data':'d'},{'type':'thinking','thinking':'hm'},{'type':'tool_use'"},
	{"messages: thought alone is not sent back", START("") BLOCK(0, "'type':'thinking'") CLOSE("end_turn", ""), "", "'text':'diff'}]}]}"},
	{"messages: usage",
	 START("'input_tokens':2,'cache_read_input_tokens':30,'cache_creation_input_tokens':1,'output_tokens':1")
	 CLOSE("end_turn", "'input_tokens':null,'cache_creation_input_tokens':400,'output_tokens':7"), "", NULL, "432 30 400 7"},
	{"messages: torn input", START("") USE(0, "a") GROW(0, "'partial_json':'{'") CLOSE("max_tokens", ""), "cut off"},
	{"messages: refusal", START("") USE(0, "a") CLOSE("refusal", ""), "final: the model refused"},
	{"messages: full context", START("") CLOSE("model_context_window_exceeded", ""), "final: the conversation filled"},
	{"messages: no stop", START("") USE(0, "a"), CUT},
	{"messages: no reason", START("") USE(0, "a") EVENT("{'type':'message_stop'}"), "retry: the model's answer ended"},
	{"messages: a block that never started", START("") GROW(2147483648, "'text':'a'") CLOSE("end_turn", ""), CUT},
	{"messages: overloaded", START("") USE(0, "a") FAULT("overloaded_error"), "retry: server failed (m)"},
	{"messages: api_error", START("") FAULT("api_error"), "retry: server failed"},
	{"messages: timeout_error", START("") FAULT("timeout_error"), "retry: server failed"},
	{"messages: rate_limit_error", FAULT("rate_limit_error"), "retry: server is limiting"},
	{"messages: billing_error", FAULT("billing_error"), "final: server wants payment"},
	{"messages: plain", "{'content':[{'type':'tool_use','id':'a','name':'f','input':{'x':1}}],'stop_reason':'tool_use'}", "[a]", "'input':{'x':1}"},
};
// clang-format on

static char *with_quotes(const char *text)
{
	char *copy = xstrdup(text);

	for (char *at = copy; (at = strchr(at, '\''));)
		*at = '"';
	return copy;
}

static char *outcome_of(struct answer *answer, const struct protocol *protocol, struct span body,
			size_t chunk)
{
	AUTO_STREAM stream = {protocol};
	AUTO_REPLY reply = {0};
	struct endpoint endpoint = endpoint_of(protocol);
	struct failure failure = {0};
	struct buf text = {0};
	struct error err = {0};

	if (feed(&stream, body, chunk, &err) == 0 && stream.failure) {
		failure_from_json(&failure, stream.failure, 200, &endpoint);
		return xformat("%s: %s", failure.attempts > 1 ? "retry" : "final", failure.error.message);
	}
	if (stream.response)
		protocol->read_response(answer, stream.response);
	if (!stream.response || answer_check(answer, &err) < 0)
		return xformat("%s: %s", err.kind == ERROR_TRANSIENT ? "retry" : "final", err.message);
	dialogue_name_calls(&answer->output, &(struct dialogue){0});
	answer_to_reply(&reply, answer);
	buf_puts(&text, reply.cut_off ? "cut off" : reply.text);
	EACH(call, &reply.calls)
		buf_printf(&text, "[%s]", call->id);
	return buf_take(&text);
}

static void check_example(const struct example *example, struct span body, size_t chunk)
{
	AUTO_ANSWER answer = ANSWER_START;
	AUTO_FREE char *outcome = outcome_of(&answer, example->protocol, body, chunk);
	const struct usage *used = &answer.usage;
	AUTO_FREE char *tokens = xformat("%ld %ld %ld %ld", used->input_tokens, used->cached_tokens,
					 used->cache_write_tokens, used->output_tokens);

	if (strchr(example->outcome, ':'))
		assert_contains(outcome, example->outcome);
	else
		assert_string_equal(outcome, example->outcome);
	if (example->tokens)
		assert_string_equal(tokens, example->tokens);
	if (example->sent && chunk == body.len) {
		AUTO_FREE char *sent = with_quotes(example->sent);
		AUTO_BUF request = {0};

		print_next_request(&request, example->protocol, &answer);
		assert_contains(buf_text(&request), sent);
	}
}

static void example_is_read(void **state)
{
	const struct example *example = *state;
	AUTO_FREE char *body = with_quotes(example->body);

	for (size_t chunk = 1; chunk <= strlen(body); chunk++)
		check_example(example, span_of(body), chunk);
}

static void openai_gets_its_finished_items_back(void **state)
{
	AUTO_STREAM stream = {&responses_protocol, .prefer_finished_items = true};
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
		AUTO_STREAM stream = {&responses_protocol};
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

static void endless_fragments_are_refused(void **state)
{
	AUTO_FREE char *text = xformat(DELTA("'content':'%65536s'"), "");
	const struct {
		const struct protocol *protocol;
		const char *event, *complaint;
	} rows[] = {
		{&chat_protocol, text, "limit of 16 MiB"},
		{&chat_protocol, A_CALL, "limit of 1024 parts"},
		{&messages_protocol, USE(0, "a"), "limit of 1024 parts"},
	};

	(void)state;
	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_STREAM stream = {rows[i].protocol};
		AUTO_FREE char *event = with_quotes(rows[i].event);
		struct error err = {0};

		for (size_t count = 0; count < 2000 && stream_feed(&stream, span_of(event), &err) == 0;)
			count++;
		assert_contains(err.message, rows[i].complaint);
	}
}

static void refusals_say_what_to_give_up(void **state)
{
	static const struct {
		int status;
		const char *body;
		unsigned concessions;
		int context; /* -1 if less output would not help */
	} rows[] = {
		{400,
		 "{'message':'maximum context length is 8192 tokens. You requested 16000 output tokens'}", 0,
		 8192},
		{400, "{'error':{'message':'max_tokens: 16000 > 8192, the maximum for this model'}}", 0, 0},
		{400, "{'error':{'message':'Use max_completion_tokens instead'}}", CONCEDE_LIMIT_NAME, -1},
		{422, "{'message':{'detail':[{'loc':['body','stream_options'],'msg':'Extra input'}]}}",
		 CONCEDE_USAGE, -1},
		{400, "cache_control is unknown", CONCEDE_CACHING, -1},
		{400, "{'message':'Unexpected role user after role tool'}", CONCEDE_ORDER, -1},
		{400, "{'error':{'message':'adaptive thinking is not supported'}}",
		 CONCEDE_THINKING | CONCEDE_REASONING, -1},
		{400, "{'error':{'message':'prompt is too long: 210000 tokens > 200000 maximum'}}", 0, -1},
		{503, "{'error':{'message':'the signature service is down'}}", 0, -1},
		{429, "{'error':{'message':'exceeds the output tokens for a minute; lower max_tokens'}}", 0,
		 -1},
	};
	struct endpoint endpoint = endpoint_of(&chat_protocol);

	(void)state;
	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_FREE char *body = with_quotes(rows[i].body);
		struct failure failure = {0};

		failure_from_http(&failure,
				  &(struct http_response){rows[i].status, .body = {body, strlen(body)}},
				  &endpoint);
		assert_int_equal(failure.concessions, rows[i].concessions);
		assert_int_equal(failure.wants_less_output ? failure.context_tokens : -1, rows[i].context);
	}
}

static struct CMUnitTest *add_examples(struct CMUnitTest *test, const struct protocol *protocol,
				       struct example *examples, size_t count)
{
	for (struct example *example = examples; example < examples + count; example++) {
		example->protocol = protocol;
		*test++ = (struct CMUnitTest){example->name, example_is_read, .initial_state = example};
	}
	return test;
}

int main(void)
{
	struct CMUnitTest
		tests[4 + COUNT(responses_examples) + COUNT(chat_examples) + COUNT(messages_examples)] = {
			cmocka_unit_test(openai_gets_its_finished_items_back),
			cmocka_unit_test(an_endless_event_is_refused),
			cmocka_unit_test(endless_fragments_are_refused),
			cmocka_unit_test(refusals_say_what_to_give_up),
		};
	struct CMUnitTest *next =
		add_examples(tests + 4, &responses_protocol, responses_examples, COUNT(responses_examples));

	next = add_examples(next, &chat_protocol, chat_examples, COUNT(chat_examples));
	add_examples(next, &messages_protocol, messages_examples, COUNT(messages_examples));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
