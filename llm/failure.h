/* llm/failure.h: turns an error from the API into a cause, a remedy and a decision to retry. */
#pragma once

#include "llm/endpoint.h"

#define FAILURE_MOST_ATTEMPTS 5

struct failure {
	struct error error;
	int attempts;		/* how many are worth making in all; 1 is final */
	double retry_after;	/* seconds; 0 if the server named none */
	unsigned concessions;	/* that may answer what the server blames */
	bool wants_less_output; /* the limit on the output is past the model's, or leaves the input no room */
	long context_tokens;	/* the model's, if the server named it; or 0 */
	bool rejects_key;
};

/* Whether an event, a response or a body says that something went wrong. */
bool failure_is_reported(const cJSON *json);

/* From an error event, a failed response or an error body. `http_status` is 200 for one in a stream. */
void failure_from_json(struct failure *out, const cJSON *json, int http_status,
		       const struct endpoint *endpoint);

/* From an answer whose status is not 2xx, whatever its body holds. */
void failure_from_http(struct failure *out, const struct http_response *response,
		       const struct endpoint *endpoint);

/* A server's words, redacted and made one short, printable line. The caller frees it. */
char *failure_quote(struct span words);
