/* llm/replay.h: the model's side of a saved events.jsonl. */
#pragma once

#include "util/json.h"

struct replay {
	pthread_mutex_t mutex;
	const char *path;      /* borrowed */
	cJSON *replies;	       /* those not played yet */
	bool lists_challenged; /* it has a "claims" event */
};

/* Fails with an ERROR_INPUT. Release `out` even then. */
int replay_load(struct replay *out, const char *path, struct error *err);
void replay_release(struct replay *replay);

/* Hands over the next "reply" event of the conversation so named. Any thread may call it. */
int replay_next(struct replay *replay, const char *conversation, cJSON **out, struct error *err);
