/* llm/endpoint.h: where requests go, in which protocol, with which key, and how long an answer may take. */
#pragma once

#include "llm/llm.h"
#include "llm/provider.h"

struct endpoint {
	struct url url;			 /* without the protocol's resource */
	const struct provider *provider; /* NULL for a gateway or a local server */
	const struct protocol *protocol;
	enum vendor vendor;
	char *model; /* as this server names it */
	const char *key_variable;
	char *key;	       /* NULL where none is needed and none is set */
	struct strvec headers; /* of every request; one holds the key */
	bool allow_data_collection;
	double max_output_tokens;
	double stall_seconds, request_seconds, backoff_seconds;
};

#define AUTO_ENDPOINT AUTO(endpoint_release) struct endpoint

/* Reads the options and the environment, and fails as llm_open does. Release `out` even then. */
int endpoint_open(struct endpoint *out, const struct llm_options *options, struct error *err);
void endpoint_release(struct endpoint *endpoint);

const char *endpoint_dialect_name(const struct endpoint *endpoint);

/*
 * Whether nothing shows it to be a provider's. Such a server may be slow, and may cut a text without saying
 * so.
 */
bool endpoint_may_be_local(const struct endpoint *endpoint);

/* The URL of a resource such as "models", or with NULL the one that asks the model. The caller frees it. */
char *endpoint_locate(const struct endpoint *endpoint, const char *resource);

/* Makes a request that costs nothing: a GET, or with a `body` a POST. Succeeds whatever the status. */
int endpoint_fetch(const struct endpoint *endpoint, const char *url, const char *body,
		   const struct halt *halt, struct http_response *out, struct error *err);
