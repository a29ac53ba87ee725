/*
 * agent/loop/loose_json.h: JSON as small models write it: in a code fence, with Python's quotes and words,
 * bare keys, trailing commas or stray backslashes. Nothing is completed, since what was cut short has no
 * plain meaning.
 */
#pragma once

#include "util/json.h"

/* Reads the one value that `text` holds. */
int loose_json_parse(cJSON **out, struct span text, struct error *err);

/*
 * Takes an object or a list off the front of `*rest`, with the fences and tags around it. NULL if there is
 * none.
 */
cJSON *loose_json_next(struct span *rest);

/* What a Markdown fence holds, if `text` is nothing else; otherwise `text`. */
struct span without_fence(struct span text);
