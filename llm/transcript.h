/*
 * llm/transcript.h: requests and answers as the trail keeps them.
 *
 * A request is kept as it was sent. An answer is kept in the form of a Responses API response, whatever
 * its protocol, so that one reader shows and replays every trail.
 */
#pragma once

#include "llm/conversation.h"
#include "llm/protocol.h"

/*
 * The members of `body` that differ from the conversation's last request, with only the new part of its
 * history.
 */
cJSON *transcript_request(struct conversation *conversation, const struct protocol *protocol,
			  struct span body);

/* Adds to an event the `answer` that was read from `response`. */
void transcript_add_answer(cJSON *event, const struct protocol *protocol, const cJSON *response,
			   const struct answer *answer);
