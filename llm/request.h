/* llm/request.h: the body of a request, and the choices that all protocols share. */
#pragma once

#include "llm/concession.h"
#include "llm/conversation.h"
#include "llm/endpoint.h"
#include "llm/model.h"

struct llm_request {
	const struct llm_options *options;
	const struct endpoint *endpoint;
	const struct model *model;
	const struct conversation *conversation;
	const char *session; /* keeps a review's requests where their cache is */
	long max_output_tokens;
	unsigned concessions;
};

int request_check_effort(const char *effort, struct error *err);

/* The same request always gives the same bytes. */
void request_print(struct buf *out, const struct llm_request *request);

/* The rest is for protocols. */

/* Appends the history as it is sent. `habitual` holds the concessions that the protocol always makes. */
void request_history(struct dialogue *out, const struct llm_request *request, unsigned habitual);

/* The user's effort, or else the client's own, or NULL for the model's. */
const char *request_effort(const struct llm_request *request);

/* Adds a tool's name and description, and its schema under `schema_key`. */
void request_add_tool(cJSON *out, const cJSON *tool, const char *schema_key);
