/* llm/answer.h: what a server's final response says, in the terms of no protocol. */
#pragma once

#include "llm/dialogue.h"
#include "llm/llm.h"

enum ending {
	ENDING_WHOLE,
	ENDING_CUT_OFF,	     /* by the limit on its output */
	ENDING_CONTEXT_FULL, /* before it reached that limit */
	ENDING_REFUSED,
	ENDING_BROKEN, /* it makes no sense, and another attempt may do better */
};

#define FILTERED "stopped by a content filter"
#define CONTEXT_FULL "model_context_window_exceeded" /* as Anthropic and the trail name it */

struct answer {
	enum ending ending;
	char *why; /* the words of a refusal, or what is broken; else NULL */
	struct dialogue output;
	struct usage usage; /* cached tokens are among the input's; the cost is NAN with no bill */
};

#define AUTO_ANSWER AUTO(answer_release) struct answer
#define ANSWER_START                                                                                         \
	{                                                                                                    \
		.usage = {.requests = 1, .cost = NAN }                                                       \
	}

void answer_release(struct answer *answer);

/* The graver ending stands, and of two alike the first. `why` may be NULL. */
void answer_end(struct answer *answer, enum ending ending, const char *why);

/* A refusal or a full context is an ERROR_FATAL, and an answer that makes no sense an ERROR_TRANSIENT. */
int answer_check(const struct answer *answer, struct error *err);

void answer_to_reply(struct reply *out, const struct answer *answer);

/* For reading a server's "usage": a count of tokens, or 0; and the bill in OpenRouter's form, or NAN. */
long usage_count(const cJSON *object, const char *key);
double usage_bill(const cJSON *usage);
