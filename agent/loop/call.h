/* agent/loop/call.h: works out what a model means by a call. Small models seldom spell one exactly. */
#pragma once

#include "llm/llm.h"

struct meaning {
	char *tool;	  /* as the list of tools names it; NULL if it names none of them */
	cJSON *arguments; /* in the schema's form as far as that is plain; NULL if they cannot be parsed */
	cJSON *schema;
};

#define AUTO_MEANING AUTO(meaning_release) struct meaning

void meaning_release(struct meaning *meaning);

/*
 * `tools` is the JSON list that the conversation began with. An ERROR_INPUT tells the model just what differs
 * from that, and `*out` then still has whatever could be made out.
 */
int call_read(struct meaning *out, const struct call *call, struct span tools, struct error *err);

/*
 * If a reply has no calls, and its text is nothing but calls written as JSON, it gets those. They have no
 * ids.
 */
void reply_recover_calls(struct reply *reply);

/* Gives a call its result, or says it if the call has no id. */
void call_answer(struct conversation *conversation, const struct call *call, struct span result);

/* Parses a call's arguments as they stand, which must be one JSON object. */
int call_arguments(cJSON **out, const struct call *call, struct error *err);
