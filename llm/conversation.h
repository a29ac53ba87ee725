/* llm/conversation.h: the inside of a conversation, for the rest of llm/. */
#pragma once

#include "llm/llm.h"

struct conversation {
	char *name, *instructions;
	cJSON *tools, *items;
	long measured_tokens;	 /* the length of the history, as the server last counted it */
	size_t unmeasured_bytes; /* what has been added since */
	cJSON *logged_settings;	 /* the last request, without its input */
	size_t logged_items;
};

/* Appends a response's output items, whole and in order. `used` may hold no tokens. */
void conversation_extend(struct conversation *conversation, const cJSON *output, const struct usage *used);

/* More tokens than the next request is likely to have. */
long conversation_tokens(const struct conversation *conversation);

/* The bytes of text that a server must give the model. It may drop reasoning, so that does not count. */
size_t conversation_text_bytes(const struct conversation *conversation);

/* Removes the reasoning items, and the ids that tie others to them. False if there were none. */
bool conversation_forget_reasoning(struct conversation *conversation);

/* Wraps in an object the arguments of each call that are not one. False if there were none. */
bool conversation_mend_arguments(struct conversation *conversation);

/* The members of `settings` that differ from the last call's, and as "input" the items added since. */
cJSON *conversation_news(struct conversation *conversation, const cJSON *settings);
