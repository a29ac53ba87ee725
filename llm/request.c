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
const char *request_effort(const struct llm_request *request)
{
	const struct endpoint *endpoint = request->endpoint;
	bool is_understood =
		endpoint->vendor == VENDOR_OPENROUTER || endpoint->protocol == &messages_protocol;

	if (request->options->effort || request->concessions & CONCEDE_THINKING)
		return request->options->effort;
	return request->model->family == FAMILY_CLAUDE && request->model->reasons && is_understood ? "medium"
												   : NULL;
}

void request_history(struct dialogue *out, const struct llm_request *request, unsigned habitual)
{
	unsigned by_family = request->model->family == FAMILY_MISTRAL ? CONCEDE_ORDER : 0;

	concessions_apply(out, &request->conversation->history, request->concessions | habitual | by_family);
}

void request_add_tool(cJSON *out, const cJSON *tool, const char *schema_key)
{
	json_add_text(out, "name", json_text(tool, "name"));
	json_add_text(out, "description", json_text(tool, "description"));
	json_add(out, schema_key, cJSON_Duplicate(json_get(tool, "parameters"), true));
}

static void ask_for_caching(cJSON *body, const struct llm_request *request)
{
	const struct endpoint *endpoint = request->endpoint;

	/* Claude caches nothing unless asked, whoever serves it. The breakpoint follows the history's end. */
	if (endpoint->protocol == &messages_protocol || endpoint->vendor == VENDOR_OPENROUTER ||
	    request->model->family == FAMILY_CLAUDE)
		json_add_text(json_add_object(body, "cache_control"), "type", "ephemeral");
	else if (endpoint->vendor == VENDOR_OPENAI)
		json_add_text(body, "prompt_cache_key", request->session);
}

static void add_openrouter_members(cJSON *body, const struct llm_request *request)
{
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

void request_print(struct buf *out, const struct llm_request *request)
{
	AUTO_JSON *body = cJSON_CreateObject();

	json_add_text(body, "model", request->endpoint->model);
	json_add_bool(body, "stream", true);
	if (!(request->concessions & CONCEDE_CACHING))
		ask_for_caching(body, request);
	if (request->endpoint->vendor == VENDOR_OPENROUTER)
		add_openrouter_members(body, request);
	request->endpoint->protocol->write_request(body, request);
	json_print(out, body);
}
