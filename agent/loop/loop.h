/* agent/loop/loop.h: the conversation in which the model reviews a part of a change. */
#pragma once

#include "agent/brief/brief.h"
#include "agent/referee/referee.h"
#include "llm/llm.h"

/* Everything is borrowed. */
struct loop {
	struct llm *llm;
	const struct referee *referee; /* its record gets the findings as they come */
	const struct halt *halt;
	int max_turns;
	bool challenges; /* findings are to be challenged */
	double reserve;	 /* dollars kept back for the challenge */
};

struct turn_state;

/* Begins a conversation in `*state`, which must be zeroed. Succeeds only if the model calls `finish`. */
int loop_review(const struct loop *loop, const struct brief *brief, size_t part, struct turn_state *state,
		struct error *err);

/* Goes on with that conversation if confirmed fixes conflict, so that `assay apply` can mend every bug. */
int loop_merge_fixes(const struct loop *loop, struct turn_state *state, struct error *err);

/* How long the model is kept waiting for the tests of its fixes. */
double loop_patience(const struct loop *loop);

/* Appends the text for a brief's `known`. */
void loop_list_known(struct buf *out, const struct findings *known);

/* Asks for a turn, and keeps the record's count of what has been spent up to date. */
int loop_ask(const struct loop *loop, struct conversation *conversation, struct reply *out,
	     struct error *err);
