/* llm/protocols/chat.c: Chat Completions, to which every server has added something of its own. */
#include "llm/protocols/chat.h"

#include "llm/answer.h"
#include "llm/request.h"

/* The members of a message in which servers give reasoning, and want it back. */
static const char *const reasoning_members[] = {
	"reasoning_content", /* DeepSeek, llama.cpp */
	"reasoning",	     /* Groq, Ollama, vLLM */
	"reasoning_details", /* OpenRouter */
	"thinking_blocks",   /* LiteLLM */
	"extra_content",     /* Gemini */
	"reasoning_text",    /* Copilot */
	"reasoning_opaque",
};

/* Any other reason is an ordinary end: servers make up their own. Gemini's go on after a colon. */
static const struct {
	const char *reason;
	enum ending ending;
} reasons[] = {
	{"length", ENDING_CUT_OFF},
	{"max_tokens", ENDING_CUT_OFF},
	{"model_length", ENDING_CONTEXT_FULL},
	{CONTEXT_FULL, ENDING_CONTEXT_FULL},
	{"content_filter", ENDING_REFUSED},
	{"refusal", ENDING_REFUSED},
	{"error", ENDING_BROKEN},
	{"abort", ENDING_BROKEN},
	{"insufficient_system_resource", ENDING_BROKEN},
	{"function_call_filter", ENDING_BROKEN},
	{"malformed_function_call", ENDING_BROKEN},
};

static cJSON *add_message(cJSON *messages, const char *role)
{
	cJSON *message = json_add_object(messages, NULL);

	json_add_text(message, "role", role);
	return message;
}

/* Some chat templates refuse two messages of the user's in a row, so they become one. */
static void write_our_turn(cJSON *messages, const struct dialogue *turn)
{
	AUTO_BUF said = {0};

	EACH(item, turn) {
		if (item->kind == ITEM_USER) {
			buf_printf(&said, "%s%s", said.len ? "\n\n" : "", item->text);
			continue;
		}
		cJSON *message = add_message(messages, "tool");

		json_add_text(message, "tool_call_id", item->call_id);
		json_add_text(message, "content", item->text);
	}
	if (said.len)
		json_add_span(add_message(messages, "user"), "content", buf_span(&said));
}

static void write_call(cJSON *message, const struct item *item)
{
	cJSON *calls = json_get(message, "tool_calls"), *function = cJSON_CreateObject();
	cJSON *call = json_add(calls ? calls : json_add_array(message, "tool_calls"), NULL,
			       cJSON_Duplicate(item->original, true));

	json_add_text(function, "name", item->name);
	json_add_text(function, "arguments", *item->text ? item->text : "{}");
	cJSON_DeleteItemFromObjectCaseSensitive(call, "index");
	json_set(call, "id", cJSON_CreateString(item->call_id));
	json_set(call, "type", cJSON_CreateString("function"));
	json_set(call, "function", function);
}

/* Reasoning comes first. Mistral's is a list under "content", which the text then joins. */
static void write_models_turn(cJSON *message, const struct dialogue *turn)
{
	const cJSON *member;

	EACH(item, turn) {
		cJSON *parts = json_get(message, "content");

		if (item->kind == ITEM_CALL) {
			write_call(message, item);
		} else if (item->kind == ITEM_REASONING) {
			cJSON_ArrayForEach(member, item->original)
				json_add(message, member->string, cJSON_Duplicate(member, true));
		} else if (parts) {
			chat_add_text_part(parts, item->text);
		} else {
			json_add_text(message, "content", item->text);
		}
	}
	if (!json_get(message, "content"))
		json_add_text(message, "content", NULL);
}

static void write_messages(cJSON *messages, const struct llm_request *request)
{
	AUTO_DIALOGUE history = {0};
	/* DeepSeek wants the member in each turn, even in one that had no reasoning. */
	bool owes_reasoning =
		request->model->family == FAMILY_DEEPSEEK && !(request->concessions & CONCEDE_REASONING);

	json_add_text(add_message(messages, "system"), "content", request->conversation->instructions);
	/* Mistral's rule on the order of messages holds wherever its models are served, under any name. */
	request_history(&history, request, CONCEDE_ORDER | CONCEDE_SILENCE);
	for (struct dialogue rest = history, turn; dialogue_next_turn(&rest, &turn);) {
		if (!item_is_models(turn.items)) {
			write_our_turn(messages, &turn);
			continue;
		}
		cJSON *message = add_message(messages, "assistant");

		write_models_turn(message, &turn);
		if (json_get(message, "reasoning_content"))
			owes_reasoning = true;
		else if (owes_reasoning)
			json_add_text(message, "reasoning_content", "");
	}
}

static const char *limit_name(const struct llm_request *request)
{
	bool is_openais =
		request->endpoint->vendor == VENDOR_OPENAI || request->model->family == FAMILY_OPENAI;
	bool is_swapped = request->concessions & CONCEDE_LIMIT_NAME;

	return is_openais != is_swapped ? "max_completion_tokens" : "max_tokens";
}

static void write_request(cJSON *body, const struct llm_request *request)
{
	const char *effort = request_effort(request);
	const cJSON *tool;

	if (!(request->concessions & CONCEDE_USAGE))
		json_add_bool(json_add_object(body, "stream_options"), "include_usage", true);
	json_add_number(body, limit_name(request), (double)request->max_output_tokens);
	if (effort)
		json_add_text(body, "reasoning_effort", effort);
	cJSON *tools = json_add_array(body, "tools");

	cJSON_ArrayForEach(tool, request->conversation->tools) {
		cJSON *wrapper = json_add_object(tools, NULL);

		json_add_text(wrapper, "type", "function");
		request_add_tool(json_add_object(wrapper, "function"), tool, "parameters");
	}
	write_messages(json_add_array(body, "messages"), request);
}

static void read_content(struct answer *answer, const cJSON *message)
{
	AUTO_JSON *reasoning = cJSON_CreateObject();
	AUTO_JSON *thoughts = cJSON_CreateArray();
	AUTO_BUF text = {0};
	const cJSON *content = json_get(message, "content"), *part;

	for (size_t i = 0; i < COUNT(reasoning_members); i++)
		if ((part = json_get(message, reasoning_members[i])))
			json_add(reasoning, reasoning_members[i], cJSON_Duplicate(part, true));
	buf_add(&text, span_of(cJSON_GetStringValue(content)));
	cJSON_ArrayForEach(part, content) {
		if (streq(json_text(part, "type"), "thinking"))
			json_add(thoughts, NULL, cJSON_Duplicate(part, true));
		else
			buf_add(&text, span_of(json_text(part, "text")));
	}
	if (thoughts->child)
		json_add(reasoning, "content", TAKE(thoughts));
	if (reasoning->child)
		dialogue_add(&answer->output, ITEM_REASONING, span_of(""), reasoning);
	if (text.len)
		dialogue_add(&answer->output, ITEM_TEXT, buf_span(&text), NULL);
}

static void read_call(struct answer *answer, const cJSON *call)
{
	const cJSON *function = json_get(call, "function"), *arguments = json_get(function, "arguments");
	AUTO_BUF text = {0};

	if (cJSON_IsObject(arguments))
		json_print(&text, arguments);
	else
		buf_add(&text, span_of(cJSON_GetStringValue(arguments)));
	dialogue_add_call(&answer->output, json_text(call, "id"), json_text(function, "name"),
			  buf_span(&text), call);
}

/* Servers that use both names give the same count under each. */
static long either_count(const cJSON *usage, const char *key, const char *other_key)
{
	long count = usage_count(json_get(usage, "prompt_tokens_details"), key);

	return count ? count : usage_count(usage, other_key);
}

static void read_usage(struct usage *out, const cJSON *usage)
{
	long written = usage_count(usage, "completion_tokens"), total = usage_count(usage, "total_tokens");

	out->input_tokens = usage_count(usage, "prompt_tokens");
	out->cached_tokens = either_count(usage, "cached_tokens", "prompt_cache_hit_tokens");
	out->cache_write_tokens = either_count(usage, "cache_write_tokens", "cache_creation_input_tokens");
	/* Gemini bills thinking, but counts it in the total alone. */
	out->output_tokens = MAX(written, total - out->input_tokens);
	out->cost = usage_bill(usage);
}

static void read_response(struct answer *out, const cJSON *response)
{
	const cJSON *choice = cJSON_GetArrayItem(json_get(response, "choices"), 0);
	const cJSON *message = json_get(choice, "message"), *calls = json_get(message, "tool_calls"), *call;
	const char *reason = json_text(choice, "finish_reason"), *refusal = json_text(message, "refusal");

	read_usage(&out->usage, json_get(response, "usage"));
	if (!message)
		answer_end(out, ENDING_BROKEN, "no message");
	if (refusal && *refusal)
		answer_end(out, ENDING_REFUSED, refusal);
	for (size_t i = 0; reason && i < COUNT(reasons); i++)
		if (strncasecmp(reason, reasons[i].reason, strlen(reasons[i].reason)) == 0)
			answer_end(out, reasons[i].ending, reason);
	read_content(out, message);
	cJSON_ArrayForEach(call, calls)
		read_call(out, call);
}

const struct protocol chat_protocol = {
	.name = "Chat Completions",
	.dialect = "chat",
	.resource = "chat/completions",
	.history_member = "messages",
	.output_member = "choices",
	.key_header = "Authorization",
	.write_request = write_request,
	.take_event = chat_take_event,
	.take_end = chat_take_end,
	.read_response = read_response,
};
