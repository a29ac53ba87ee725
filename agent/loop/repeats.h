/* agent/loop/repeats.h: notices a model that goes round in circles. All zero has seen nothing. */
#pragma once

#include "agent/loop/call.h"
#include "util/hash.h"

/* How many turns in a row may hold only old calls before the conversation is ended. */
#define REPEATS_LIMIT 3

struct made_call {
	struct digest call, answer;
};

struct repeats {
	ARRAY(struct made_call) made;
	bool has_old, has_new; /* among this turn's calls */
	int stale_turns;       /* the latest, in a row */
};

void repeats_release(struct repeats *repeats);

/* Notes a call of this turn, and returns its number, which is the same for all that mean the same. */
size_t repeats_note_call(struct repeats *repeats, const struct call *call, const struct meaning *meaning);

/* Once a turn's calls have all been noted: brings `stale_turns` up to date. */
void repeats_end_turn(struct repeats *repeats);

/* If that call had this very answer before, the answer is made to say so, and a long one is left out. */
void repeats_mark_answer(struct repeats *repeats, size_t number, struct buf *answer);

/* Fails, naming the remedy, once the limit is reached. */
int repeats_check(const struct repeats *repeats, struct error *err);
