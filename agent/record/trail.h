/* agent/record/trail.h: events.jsonl, which gets each request, reply, command and verdict as it happens. */
#pragma once

#include "util/format.h"

#define TRAIL_NAME "events.jsonl"
#define TRAIL_LIMIT (1024 * MIB) /* on one that is read back to be copied or added up */

struct trail;

/* Starts the trail in a run's folder. It stays locked until released, which marks the run as live. */
int trail_open(struct trail **out, const char *folder, struct error *err);
void trail_release(struct trail **trail);

/*
 * Appends one line: "type", "seconds" and `fields`, which it takes over. `trail` may be NULL. The line is
 * redacted, but a call's "arguments" keep the keys that the model made up, so a replay runs the same proof.
 */
void trail_log(struct trail *trail, const char *type, cJSON *fields);

/* Fails if any event could not be written. */
int trail_check(struct trail *trail, struct error *err);
