#include "llm/request.h"

#define COMPRESSED_CONTEXT 8192

int request_check_effort(const char *effort, struct error *err)
{
	static const char *const efforts[] = {"none", "minimal", "low", "medium", "high", "xhigh", "max"};

	if (!effort || name_index(efforts, COUNT(efforts), effort) >= 0)
		return 0;
	return error_set(err, ERROR_INPUT,
			 "'%s' is not an effort; use none, minimal, low, medium, high, xhigh or max", effort);
}

/* Sonnet's own default is "high", and thinking is paid for as output. */
static const char *choose_effort(const struct llm_request *request)
{
	bool claude = strstr(request->options->model, "anthropic/claude") != NULL;

	if (request->options->effort)
		return request->options->effort;
	return claude && request->model->reasons && request->endpoint->dialect == DIALECT_OPENROUTER
		       ? "medium"
		       : NULL;
}

static void add_openrouter_members(cJSON *body, const struct llm_request *request)
{
	/* Claude caches nothing unless asked. Here, the breakpoint follows the end of the history. */
	json_add_text(json_add_object(body, "cache_control"), "type", "ephemeral");
	json_add_text(body, "session_id", request->session);
	json_add_text(json_add_object(body, "provider"), "data_collection",
		      request->endpoint->allow_data_collection ? "allow" : "deny");
	/* For so small a model, OpenRouter would cut the middle out of the diff and say nothing. */
	if (request->model->context_tokens > 0 && request->model->context_tokens <= COMPRESSED_CONTEXT) {
		cJSON *plugin = json_add_object(json_add_array(body, "plugins"), NULL);

		json_add_text(plugin, "id", "context-compression");
		json_add_bool(plugin, "enabled", false);
	}
}

cJSON *request_settings(const struct llm_request *request)
{
	cJSON *body = cJSON_CreateObject();
	const struct conversation *conversation = request->conversation;
	enum dialect dialect = request->endpoint->dialect;
	const char *effort = choose_effort(request);

	json_add_text(body, "model", request->options->model);
	json_add_bool(body, "stream", true);
	json_add_bool(body, "store", false);
	json_add_number(body, "max_output_tokens", (double)request->max_output_tokens);
	if (effort)
		json_add_text(json_add_object(body, "reasoning"), "effort", effort);
	if (dialect == DIALECT_OPENROUTER || (dialect == DIALECT_OPENAI && request->model->reasons))
		json_add_text(json_add_array(body, "include"), NULL, "reasoning.encrypted_content");
	if (dialect == DIALECT_OPENROUTER)
		add_openrouter_members(body, request);
	if (dialect == DIALECT_OPENAI)
		json_add_text(body, "prompt_cache_key", request->session);
	json_add_text(body, "instructions", conversation->instructions);
	json_add(body, "tools", cJSON_Duplicate(conversation->tools, true));
	return body;
}

void request_print(struct buf *out, cJSON *settings, const struct conversation *conversation)
{
	cJSON_AddItemReferenceToObject(settings, "input", conversation->items);
	json_print(out, settings);
	cJSON_DeleteItemFromObjectCaseSensitive(settings, "input");
}
