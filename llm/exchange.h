/* llm/exchange.h: one attempt: posts a body, and watches the answer until it ends or fails. */
#pragma once

#include "llm/failure.h"

struct exchange {
	int http_status; /* 0 if none came */
	cJSON *response; /* the final response object, if one came; a failed one may carry a bill */
	bool model_ran;	 /* so the attempt costs money, with or without a bill */
	size_t output_bytes;
	struct failure failure;
};

#define AUTO_EXCHANGE AUTO(exchange_release) struct exchange

void exchange_release(struct exchange *exchange);

/* Returns 0 with a response that reports no error, or -1 with `out->failure` filled. */
int exchange_run(struct exchange *out, const struct endpoint *endpoint, struct span body,
		 const struct halt *halt);
