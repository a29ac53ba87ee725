/* agent/record/trail.h: events.jsonl, which gets each request, reply, command and verdict as it happens. */
#pragma once

#include "util/json.h"

#define TRAIL_FORMAT 1
#define TRAIL_NAME "events.jsonl"

struct trail;

#define AUTO_TRAIL AUTO(trail_release) struct trail

/* Starts the trail in a run's folder. It stays locked until released, which marks the run as live. */
int trail_open(struct trail **out, const char *folder, struct error *err);
void trail_release(struct trail **trail);

/* Appends one redacted line: "type", "seconds" and `fields`, which it takes over. A NULL trail keeps nothing.
 */
void trail_log(struct trail *trail, const char *type, cJSON *fields);

/* Fails if any event could not be written. */
int trail_check(struct trail *trail, struct error *err);
