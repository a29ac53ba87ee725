/* util/usage.h: what requests to a model have used. Shared, since the record may not include llm/. */
#pragma once

#include "util/base.h"

struct usage {
	long requests; /* every attempt, failed ones too */
	long input_tokens, cached_tokens, cache_write_tokens, output_tokens;
	double cost;	     /* dollars; NAN if unknown */
	bool capped;	     /* a request was refused for lack of money. Not stored */
	bool cost_estimated; /* some of it comes from list prices, not from a bill */
};
