#include "llm/response.h"

#include "llm/budget.h"
#include "llm/failure.h"

/* No server has a context smaller than this, so a lower count is a stand-in, and shows nothing. */
#define LEAST_CONTEXT 1024
#define ADVISED_CONTEXT 32000
/* Code has three or four bytes to a token. */
#define MOST_BYTES_PER_TOKEN 10

void reply_release(struct reply *reply)
{
	EACH(call, &reply->calls) {
		free(call->id);
		free(call->name);
		free(call->arguments);
	}
	free(reply->calls.items);
	free(reply->text);
	*reply = (struct reply){0};
}

static long count_of(const cJSON *object, const char *key)
{
	int count = json_int(object, key, 0);

	return MAX(count, 0);
}

static double dollars_of(const cJSON *object, const char *key)
{
	double dollars = json_number(object, key, NAN);

	return dollars >= 0 && isfinite(dollars) ? dollars : NAN;
}

struct usage response_usage(const cJSON *response)
{
	const cJSON *json = json_get(response, "usage"), *details = json_get(json, "input_tokens_details");
	double upstream = dollars_of(json_get(json, "cost_details"), "upstream_inference_cost");
	struct usage usage = {
		.requests = 1,
		.input_tokens = count_of(json, "input_tokens"),
		.cached_tokens = count_of(details, "cached_tokens"),
		.cache_write_tokens = count_of(details, "cache_write_tokens"),
		.output_tokens = count_of(json, "output_tokens"),
		.cost = dollars_of(json, "cost"),
	};

	/* With the user's own provider key, `cost` is only OpenRouter's fee; else it includes the rest. */
	if (json_is_true(json, "is_byok"))
		usage.cost += upstream;
	return usage;
}

void response_mark_if_cut(cJSON *response, long max_output_tokens)
{
	if (streq(json_text(response, "status"), "completed") &&
	    response_usage(response).output_tokens >= max_output_tokens)
		cJSON_SetValuestring(json_get(response, "status"), "incomplete");
}

int response_check_prompt(const cJSON *response, size_t bytes_sent, struct error *err)
{
	struct usage used = response_usage(response);
	long cached = used.cached_tokens + used.cache_write_tokens;
	/* The input should include what was cached, but some servers count the two apart. */
	long tokens = used.input_tokens + (cached > used.input_tokens ? cached : 0);

	if (tokens < LEAST_CONTEXT || (size_t)tokens * MOST_BYTES_PER_TOKEN >= bytes_sent)
		return 0;
	return error_set(
		err, ERROR_FATAL,
		"the server cut the prompt: it read only %ld tokens of the %zu KiB that were sent; "
		"raise its context length to %ld tokens or more (for Ollama, OLLAMA_CONTEXT_LENGTH), "
		"or choose another --model",
		tokens, bytes_sent / KIB, MAX(budget_tokens(bytes_sent), ADVISED_CONTEXT));
}

static int refused(const char *words, struct error *err)
{
	AUTO_FREE char *quote = failure_quote(span_of(words));

	return error_set(err, ERROR_FATAL,
			 "the model refused to review this change (%s); try another --model", quote);
}

static int read_message(struct buf *text, const cJSON *item, struct error *err)
{
	const cJSON *content = json_get(item, "content"), *part;

	buf_add(text, span_of(json_text(item, "content")));
	cJSON_ArrayForEach(part, content) {
		if (streq(json_text(part, "type"), "refusal"))
			return refused(json_text(part, "refusal"), err);
		if (streq(json_text(part, "type"), "output_text"))
			buf_add(text, span_of(json_text(part, "text")));
	}
	return 0;
}

static int read_call(struct reply *reply, const cJSON *item, struct error *err)
{
	const char *id = json_text(item, "call_id"), *name = json_text(item, "name");
	struct span arguments = span_of(json_text(item, "arguments"));

	if (!id || !name)
		return error_set(err, ERROR_TRANSIENT, "the server sent a tool call with no %s",
				 id ? "name" : "call_id");
	*PUSH(&reply->calls) = (struct call){xstrdup(id), xstrdup(name), span_dup(arguments)};
	return 0;
}

static bool is_call(const cJSON *item)
{
	return streq(json_text(item, "type"), "function_call");
}

static bool is_cut_off(const cJSON *response)
{
	const cJSON *output = json_get(response, "output"), *item;

	cJSON_ArrayForEach(item, output)
		if (is_call(item) && streq(json_text(item, "status"), "incomplete"))
			return true;
	return streq(json_text(response, "status"), "incomplete");
}

static int check_status(const cJSON *response, struct error *err)
{
	const char *status = json_text(response, "status");
	AUTO_FREE char *quote = failure_quote(span_of(status));

	if (streq(json_text(json_get(response, "incomplete_details"), "reason"), "content_filter"))
		return refused("stopped by a content filter", err);
	if (!streq(status, "completed") && !streq(status, "incomplete"))
		return error_set(err, ERROR_TRANSIENT, "the model's answer ended with the status '%s'",
				 quote);
	return 0;
}

int response_read(struct reply *out, const cJSON *response, struct error *err)
{
	AUTO_REPLY reply = {.cut_off = is_cut_off(response)};
	AUTO_BUF text = {0};
	const cJSON *output = json_get(response, "output"), *item;

	if (check_status(response, err) < 0)
		return -1;
	cJSON_ArrayForEach(item, output) {
		if (!cJSON_IsObject(item))
			return error_set(err, ERROR_TRANSIENT,
					 "the server sent an output item that is no object");
		if (streq(json_text(item, "type"), "message") && read_message(&text, item, err) < 0)
			return -1;
		if (is_call(item) && !reply.cut_off && read_call(&reply, item, err) < 0)
			return -1;
	}
	reply.text = buf_take(&text);
	*out = TAKE(reply);
	return 0;
}
