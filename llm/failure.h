/* llm/failure.h: turns an error from the API into a cause, a remedy and a decision to retry. */
#pragma once

#include "llm/endpoint.h"

#define FAILURE_MOST_ATTEMPTS 5

struct failure {
	struct error error;
	int attempts;	    /* how many are worth making in all; 1 is final */
	double retry_after; /* seconds; 0 if the server named none */
	bool bad_reasoning; /* the server rejects the reasoning that was sent back to it */
	bool bad_arguments; /* or the arguments of a call that it made itself */
};

/* From an error event, a failed response or an error body. `http_status` is 200 for one in a stream. */
void failure_from_json(struct failure *out, const cJSON *json, int http_status,
		       const struct endpoint *endpoint);

/* From an answer whose status is not 2xx, whatever its body holds. */
void failure_from_http(struct failure *out, const struct http_response *response,
		       const struct endpoint *endpoint);

/* A server's words, redacted and made one short, printable line. The caller frees it. */
char *failure_quote(struct span words);
