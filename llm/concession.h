/*
 * llm/concession.h: the ways in which a request can be made plainer for a server that has refused it.
 *
 * No list of servers could be right for every gateway, so the client reads what a refusal blames, and gives
 * way on that point alone.
 */
#pragma once

#include "llm/dialogue.h"

/* Flags, in the order in which they are tried. */
enum concession {
	CONCEDE_CACHING = 1 << 0,    /* do not ask for the prompt cache */
	CONCEDE_USAGE = 1 << 1,	     /* do not ask for the count of tokens */
	CONCEDE_LIMIT_NAME = 1 << 2, /* use the other of Chat's two names for the output limit */
	CONCEDE_THINKING = 1 << 3,   /* leave thinking to the model, unless the user chose an effort */
	CONCEDE_ORDER = 1 << 4,	     /* put what the user says after a result into that result */
	CONCEDE_ARGUMENTS = 1 << 5,  /* wrap arguments that are no JSON object in one */
	CONCEDE_REASONING = 1 << 6,  /* send no earlier reasoning back */
	CONCEDE_SILENCE = 1 << 7,    /* leave out the model's turns that have neither text nor a call */
};

/* The concessions that may answer these words. A server that is failing, not refusing, gets fewer. */
unsigned concessions_for(const char *words, bool is_refusal);

/* Appends `history` as it is sent under these concessions. */
void concessions_apply(struct dialogue *out, const struct dialogue *history, unsigned concessions);
