/* llm/endpoint.h: where requests go, with which key, and how long an answer may take. */
#pragma once

#include "llm/llm.h"
#include "util/http.h"

enum dialect {
	DIALECT_OPENROUTER,
	DIALECT_OPENAI,
	DIALECT_LOCAL
};

struct endpoint {
	struct url url; /* without "/responses" */
	enum dialect dialect;
	const char *key_variable;
	char *key; /* NULL where none is needed and none is set */
	bool allow_data_collection;
	double max_output_tokens;
	double stall_seconds, request_seconds, backoff_seconds;
};

#define AUTO_ENDPOINT AUTO(endpoint_release) struct endpoint

/* Reads the options and the environment, and fails as llm_open does. Release `out` even then. */
int endpoint_open(struct endpoint *out, const struct llm_options *options, struct error *err);
void endpoint_release(struct endpoint *endpoint);

const char *endpoint_dialect_name(const struct endpoint *endpoint);

/* The URL of a resource such as "responses". The caller frees it. */
char *endpoint_locate(const struct endpoint *endpoint, const char *resource);

/* Fetches a resource that costs nothing. Succeeds whatever the status. */
int endpoint_get(const struct endpoint *endpoint, const char *resource, const struct halt *halt,
		 struct http_response *out, struct error *err);
