/* report/timeline.h: a run's events.jsonl, for people. */
#pragma once

#include "util/buf.h"
#include "util/error.h"

/* Appends a few lines for each event; with `as_json`, the event itself. Fails for a newer format. */
int timeline_write(struct buf *out, struct span trail, bool as_json, struct error *err);
