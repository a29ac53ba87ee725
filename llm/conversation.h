/* llm/conversation.h: the inside of a conversation, for the rest of llm/. */
#pragma once

#include "llm/answer.h"

struct conversation {
	char *name, *instructions;
	cJSON *tools;
	struct dialogue history;
	long first_tokens;	 /* the first request, as the server counted it; or 0 */
	long measured_tokens;	 /* the length of the history, as the server last counted it */
	size_t unmeasured_bytes; /* what has been added since */
	cJSON *logged_body;	 /* of the last request */
};

/* Appends the model's output, whole and in order, unless it was cut off. Either way, it notes the count. */
void conversation_take(struct conversation *conversation, const struct answer *answer);

/* More tokens than the next request is likely to have. */
long conversation_tokens(const struct conversation *conversation);

/*
 * Fails if the server counted so few tokens that it must have dropped part of the prompt, as Ollama does.
 * Weaker signs suffice for a server that `may_be_local`.
 */
int conversation_check_count(const struct conversation *conversation, const struct usage *used,
			     bool may_be_local, struct error *err);
