/* agent/loop/turn.h: carries out the calls of one reply, and answers each. */
#pragma once

#include "agent/loop/loop.h"

/* In a merge, the model's one extra turn, a call that cannot be read is no claim: the findings stand already.
 */
enum turn_kind {
	TURN_REVIEW,
	TURN_MERGE
};

/* `*finished` says that `finish` was called and accepted. Fails only if the review cannot go on. */
int turn_take(const struct loop *loop, enum turn_kind kind, const struct reply *reply,
	      struct conversation *conversation, bool *finished, struct error *err);

/* Parses a call's arguments, which must be one JSON object. */
int call_arguments(cJSON **out, const struct call *call, struct error *err);

/* Appends a verdict as its author is told it, with the output that explains a refusal. */
void verdict_render(struct buf *out, const struct finding *finding);
