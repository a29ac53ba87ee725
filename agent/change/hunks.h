/* agent/change/hunks.h: the lines that differ between two texts, with what a reader needs around them. */
#pragma once

#include "agent/change/change.h"
#include "agent/change/source.h"

/* Lines of base that gave way to lines of head. Either may be empty. */
struct hunk {
	struct stretch lines[2];
};

struct hunks {
	struct hunk *items;
	size_t len;
	size_t bytes; /* of the added and removed lines */
};

#define AUTO_HUNKS AUTO(hunks_release) struct hunks

void hunks_release(struct hunks *hunks);

/* `sides` is indexed by side, and need only be decoded. */
int hunks_find(struct hunks *out, const struct source sides[2], struct error *err);

/* Appends to the file's text, and fills its `shown`, `defines` and `uses`. `sides` must be redacted. */
void hunks_render(struct changed_file *file, const struct hunks *hunks, const struct source sides[2]);
