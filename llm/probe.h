/* llm/probe.h: what can be learnt about a model and its endpoint without spending. */
#pragma once

#include "llm/llm.h"
#include "llm/model.h"

enum probe_answer {
	PROBE_UNKNOWN,
	PROBE_YES,
	PROBE_NO
};

struct probe {
	char *url; /* the base URL, as it is used */
	const char *dialect, *key_variable;
	bool has_key;
	enum probe_answer key_accepted; /* unknown where nothing that is free needs the key */
	double key_left;     /* dollars under the key's own limit; NAN if there is none, or unknown */
	double account_left; /* the account's credit; NAN if the key may not see it */
	enum probe_answer calls_tools;
	enum probe_answer model_listed; /* unknown if the server lists no models */
	struct model model;		/* `priced` says whether `prices` holds anything */
};

#define AUTO_PROBE AUTO(probe_release) struct probe

void probe_release(struct probe *probe);

/*
 * Fails, with the cause and the remedy, if a review would: for bad options, a missing or rejected key, a
 * server that is out of reach or lacks the protocol, no credit, a model that cannot call tools, or one that
 * OpenRouter or OpenAI does not list. `out` holds what was learnt even then; its strings may be NULL.
 */
int llm_probe(struct probe *out, const struct llm_options *options, struct error *err);
