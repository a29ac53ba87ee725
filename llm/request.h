/* llm/request.h: the body of a request, in each dialect. */
#pragma once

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
};

int request_check_effort(const char *effort, struct error *err);

/* Every member but "input". The caller releases it. */
cJSON *request_settings(const struct llm_request *request);

/* The whole body: `settings`, and the conversation's history. */
void request_print(struct buf *out, cJSON *settings, const struct conversation *conversation);
