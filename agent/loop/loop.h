/* agent/loop/loop.h: the conversation in which the model reviews a part of a change. */
#pragma once

#include "agent/brief/brief.h"
#include "agent/lab/suite.h"
#include "agent/record/record.h"
#include "llm/llm.h"

struct loop {
	struct llm *llm;
	struct suite *suite;
	struct record *record; /* gets the findings as they come */
	int max_turns;
	double reserve; /* dollars kept back for the challenge */
};

/* Succeeds only if the model calls `finish`. */
int loop_review(const struct loop *loop, const struct subject *subject, size_t part, struct error *err);

/* Asks for a turn, and keeps the record's count of what has been spent up to date. */
int loop_ask(const struct loop *loop, struct conversation *conversation, struct reply *out,
	     struct error *err);
