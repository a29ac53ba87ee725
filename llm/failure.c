#include "llm/failure.h"

#include "llm/concession.h"
#include "util/redact.h"
#include "util/text.h"

#define QUOTE_LIMIT 400

enum cause {
	CAUSE_REQUEST,
	CAUSE_SERVER,
	CAUSE_RATE,
	CAUSE_KEY,
	CAUSE_CREDIT,
	CAUSE_REFUSAL,
	CAUSE_FORBIDDEN,
	CAUSE_MISSING,
	CAUSE_SIZE,
	CAUSE_REDIRECT,
	CAUSE_BAD_CALL,
	CAUSE_NO_TOOLS,
};

static const struct {
	const char *what, *remedy;
} causes[] = {
	[CAUSE_REQUEST] = {"rejected the request", "check --model, --effort and --dialect"},
	[CAUSE_SERVER] = {"failed", "try again later"},
	[CAUSE_RATE] = {"is limiting requests", "try again later"},
	[CAUSE_KEY] = {"did not accept the key", "check "},
	[CAUSE_CREDIT] = {"wants payment", "add credit, or raise the key's limit"},
	[CAUSE_REFUSAL] = {"refused to review this change", "try another --model"},
	[CAUSE_FORBIDDEN] = {"denied the request",
			     "check the key's permissions and the account's guardrails"},
	[CAUSE_MISSING] = {"has no such model or path", "check --model, --base-url and --dialect"},
	[CAUSE_SIZE] = {"found the conversation too long",
			"review a smaller change, or give the model a larger context"},
	[CAUSE_REDIRECT] = {"redirected the request", "give the new address as --base-url"},
	[CAUSE_BAD_CALL] = {"could not read the model's call", "try again, or choose another --model"},
	[CAUSE_NO_TOOLS] = {"does not let this model call tools",
			    "switch them on in the server, or choose another --model"},
};

/* A name is more precise than a status, and an error inside a 200 may have nothing else. */
static const struct {
	const char *name;
	enum cause cause;
} names[] = {
	{"authentication", CAUSE_KEY},
	{"authentication_error", CAUSE_KEY},
	{"invalid_api_key", CAUSE_KEY},
	{"payment_required", CAUSE_CREDIT},
	{"insufficient_quota", CAUSE_CREDIT},
	{"refusal", CAUSE_REFUSAL},
	{"cyber_policy", CAUSE_REFUSAL},
	{"content_policy_violation", CAUSE_REFUSAL},
	{"permission_denied", CAUSE_FORBIDDEN},
	{"not_found", CAUSE_MISSING},
	{"model_not_found", CAUSE_MISSING},
	{"context_length_exceeded", CAUSE_SIZE},
	{"exceed_context_size_error", CAUSE_SIZE},
	{"string_too_long", CAUSE_SIZE},
	{"payload_too_large", CAUSE_SIZE},
	{"rate_limit_exceeded", CAUSE_RATE},
	{"provider_overloaded", CAUSE_SERVER},
	{"provider_unavailable", CAUSE_SERVER},
	{"invalid_request", CAUSE_REQUEST},
	{"invalid_prompt", CAUSE_REQUEST},
	{"precondition_failed", CAUSE_REQUEST},
	{"unprocessable", CAUSE_REQUEST},
	{"tool_use_failed", CAUSE_BAD_CALL},
	{"invalid_model", CAUSE_MISSING},
	{"billing_error", CAUSE_CREDIT},
	{"permission_error", CAUSE_FORBIDDEN},
	{"not_found_error", CAUSE_MISSING},
	{"request_too_large", CAUSE_SIZE},
	{"rate_limit_error", CAUSE_RATE},
	{"overloaded_error", CAUSE_SERVER},
	{"timeout_error", CAUSE_SERVER},
};

/* For servers that give every refusal the same name and status. */
static const struct {
	const char *phrase;
	enum cause cause;
} phrases[] = {
	{"maximum context length", CAUSE_SIZE},	     {"prompt is too long", CAUSE_SIZE},
	{"exceed context limit", CAUSE_SIZE},	     {"input token count", CAUSE_SIZE},
	{"credit balance is too low", CAUSE_CREDIT}, {"API key not valid", CAUSE_KEY},
	{"pass a valid API key", CAUSE_KEY},	     {"does not support tools", CAUSE_NO_TOOLS},
	{"that support tool use", CAUSE_NO_TOOLS},   {"--enable-auto-tool-choice", CAUSE_NO_TOOLS},
	{"requires --jinja", CAUSE_NO_TOOLS},
};

/* Gemini wraps an error in an array. */
static const cJSON *unwrap(const cJSON *json)
{
	return cJSON_IsArray(json) ? json->child : json;
}

bool failure_is_reported(const cJSON *json)
{
	const char *type = json_text(json, "type");

	return json_get(unwrap(json), "error") || streq(type, "error") || streq(type, "response.error") ||
	       streq(json_text(json, "object"), "error") || streq(json_text(json, "status"), "failed");
}

char *failure_quote(struct span words)
{
	AUTO_BUF clean = {0};
	struct buf line = {0};

	redact(&clean, span_trim(words));
	text_one_line(&line, text_head(buf_span(&clean), QUOTE_LIMIT));
	if (clean.len > QUOTE_LIMIT)
		buf_puts(&line, "...");
	return buf_take(&line);
}

static enum cause cause_of_status(int status)
{
	switch (status) {
	case 401:
		return CAUSE_KEY;
	case 402:
		return CAUSE_CREDIT;
	case 403:
		return CAUSE_FORBIDDEN;
	case 404:
	case 405:
	case 501:
		return CAUSE_MISSING;
	case 408:
		return CAUSE_SERVER;
	case 413:
		return CAUSE_SIZE;
	case 429:
		return CAUSE_RATE;
	default:
		return status / 100 == 3 ? CAUSE_REDIRECT : status / 100 == 4 ? CAUSE_REQUEST : CAUSE_SERVER;
	}
}

static enum cause cause_of(const cJSON *json, const cJSON *error, int status, const char *words)
{
	const cJSON *metadata = json_get(error, "metadata");
	const char *clues[] = {json_text(json, "error_type"), json_text(error, "error_type"),
			       json_text(metadata, "error_type"), json_text(error, "code"),
			       json_text(error, "type")};

	if (streq(json_text(metadata, "limit_source"), "openrouter_in_flight_budget"))
		return CAUSE_RATE;
	for (size_t i = 0; status != 429 && i < COUNT(phrases); i++)
		if (strcasestr(words, phrases[i].phrase))
			return phrases[i].cause;
	for (size_t clue = 0; clue < COUNT(clues); clue++)
		for (size_t i = 0; i < COUNT(names); i++)
			if (streq(clues[clue], names[i].name))
				return names[i].cause;
	if (status / 100 == 2)
		status = json_int(error, "code",
				  streq(json_text(error, "type"), "invalid_request_error") ? 400 : 500);
	return cause_of_status(status);
}

/* A server that checks requests with pydantic, as Mistral's does, lists the members that it refuses. */
static void collect_details(struct buf *words, const cJSON *details)
{
	const cJSON *detail, *step;

	buf_add(words, span_of(cJSON_GetStringValue(details)));
	cJSON_ArrayForEach(detail, details) {
		const cJSON *place = json_get(detail, "loc");

		buf_puts(words, words->len ? "; " : "");
		cJSON_ArrayForEach(step, place)
			if (cJSON_IsString(step))
				buf_printf(words, "%s%s", step->valuestring, step->next ? "." : ": ");
		buf_add(words, span_of(json_text(detail, "msg")));
	}
}

/* Only the message is repeated: the rest of a body can name the account. */
static void collect_words(struct buf *words, const cJSON *json, const cJSON *error)
{
	const char *message = json_text(error, "message");
	const char *upstream = json_text(json_get(error, "metadata"), "raw");

	buf_add(words, span_of(message ? message : json_text(json, "error")));
	if (!words->len)
		collect_details(words, json_get(json_get(json, "message") ? json_get(json, "message") : json,
						"detail"));
	if (upstream)
		buf_printf(words, ": %s", upstream);
}

static void describe(struct failure *out, enum cause cause, int status, struct buf *words,
		     const struct endpoint *endpoint)
{
	AUTO_BUF text = {0};
	bool passing = cause == CAUSE_SERVER || cause == CAUSE_RATE || cause == CAUSE_BAD_CALL;

	redact_value(words, span_of(endpoint->key));
	AUTO_FREE char *quote = failure_quote(buf_span(words));

	buf_printf(&text, "%s %s (", endpoint->url.origin, causes[cause].what);
	if (status / 100 != 2)
		buf_printf(&text, "HTTP %d%s", status, *quote ? ": " : "");
	buf_printf(&text, "%s); %s", *quote || status / 100 != 2 ? quote : "no reason given",
		   causes[cause].remedy);
	if (cause == CAUSE_KEY)
		buf_puts(&text, endpoint->key_variable);
	if (cause == CAUSE_MISSING && endpoint->vendor == VENDOR_OPENROUTER &&
	    !endpoint->allow_data_collection)
		buf_puts(&text,
			 ". Providers that store prompts are left out unless ASSAY_DATA_COLLECTION=allow");
	error_format(&out->error, passing ? ERROR_TRANSIENT : ERROR_FATAL, "%s", buf_text(&text));
	out->rejects_key = cause == CAUSE_KEY;
	out->attempts = passing ? FAILURE_MOST_ATTEMPTS : 1;
}

static bool mentions(const char *words, const char *const *signs)
{
	while (*signs && !strcasestr(words, *signs))
		signs++;
	return *signs;
}

/* vLLM's count of the input is no use here: it stops counting at the first token that does not fit. */
static void read_limits(struct failure *out, const char *words)
{
	const char *const lead = "maximum context length is ", *stated = strstr(words, lead);
	const char *const *limit =
		STRINGS("max_tokens", "max_completion_tokens", "max_output_tokens", "output tokens");
	const char *const *excess =
		STRINGS("too large", "maximum", "exceed", "less than", "at most", "range");
	long context = stated ? strtol(stated + strlen(lead), NULL, 10) : 0;

	out->context_tokens = context > 0 && context < INT_MAX ? context : 0;
	out->wants_less_output = out->context_tokens || (mentions(words, limit) && mentions(words, excess));
}

static void read_blame(struct failure *out, enum cause cause, const char *words)
{
	if (cause == CAUSE_REQUEST || cause == CAUSE_SIZE)
		read_limits(out, words);
	if (!out->wants_less_output &&
	    (cause == CAUSE_REQUEST || cause == CAUSE_MISSING || cause == CAUSE_SERVER))
		out->concessions = concessions_for(words, cause != CAUSE_SERVER);
}

/* OpenRouter and Gemini name the wait in the body. */
static double wait_of(const cJSON *error)
{
	const cJSON *details = json_get(error, "details"), *detail;
	double seconds = json_number(json_get(error, "availability"), "retry_after", 0);

	cJSON_ArrayForEach(detail, details)
		if (json_text(detail, "retryDelay"))
			seconds = strtod(json_text(detail, "retryDelay"), NULL);
	return fmax(seconds, 0);
}

void failure_from_json(struct failure *out, const cJSON *json, int http_status,
		       const struct endpoint *endpoint)
{
	json = unwrap(json);
	const cJSON *error = cJSON_IsObject(json_get(json, "error")) ? json_get(json, "error") : json;
	const cJSON *availability = json_get(error, "availability");
	AUTO_BUF words = {0};

	collect_words(&words, json, error);
	enum cause cause = cause_of(json, error, http_status, buf_text(&words));

	read_blame(out, cause, buf_text(&words));
	describe(out, cause, http_status, &words, endpoint);
	if (cJSON_IsBool(json_get(availability, "retryable")))
		out->attempts = json_is_true(availability, "retryable") ? FAILURE_MOST_ATTEMPTS : 1;
	out->retry_after = wait_of(error);
}

void failure_from_http(struct failure *out, const struct http_response *response,
		       const struct endpoint *endpoint)
{
	AUTO_JSON *json = NULL;
	AUTO_BUF words = {0};
	enum cause cause = cause_of_status(response->status);
	struct span body = span_trim(buf_span(&response->body));

	if (json_parse(&json, body, &out->error) == 0 && cause != CAUSE_REDIRECT) {
		failure_from_json(out, json, response->status, endpoint);
	} else {
		if (cause == CAUSE_REDIRECT)
			buf_add(&words, span_of(http_header(response, "Location")));
		else if (!span_starts(body, "<")) /* a proxy's page says no more than its status */
			buf_add(&words, body);
		read_blame(out, cause, buf_text(&words));
		describe(out, cause, response->status, &words, endpoint);
	}
	if (out->retry_after <= 0)
		out->retry_after = response->retry_after;
}
