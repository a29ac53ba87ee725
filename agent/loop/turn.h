/* agent/loop/turn.h: carries out the calls of one reply, and answers each. */
#pragma once

#include "agent/loop/loop.h"
#include "agent/loop/repeats.h"

enum turn_kind {
	TURN_REVIEW,
	TURN_LAST,  /* of a review, so nothing may be put off until the next */
	TURN_MERGE, /* a call that cannot be read is then no claim, since the findings stand already */
};

/* Why `finish` may be put off once, although nothing beside it was refused. */
enum delay {
	DELAY_NONE,
	DELAY_TO_READ, /* the results of its other calls */
	DELAY_TO_DATE, /* a bug in a changed file was found to be old, perhaps by a proof that cannot tell */
	DELAY_COUNT,
};

/* What lasts from turn to turn of one conversation. */
struct turn_state {
	struct conversation *conversation;
	struct repeats repeats;
	bool finished;	  /* `finish` was called and accepted */
	char *summary;	  /* of the latest `finish`, accepted or not */
	enum delay delay; /* of the latest turn's */
	bool was_delayed[DELAY_COUNT];
};

#define AUTO_TURN_STATE AUTO(turn_state_release) struct turn_state

void turn_state_release(struct turn_state *state);

/* Fails only if the review cannot go on. */
int turn_take(const struct loop *loop, enum turn_kind kind, const struct reply *reply,
	      struct turn_state *state, struct error *err);

/* Appends a verdict as its author is told it, with the output that explains a refusal. */
void verdict_render(struct buf *out, const struct finding *finding);
