/*
 * patch/unmask.h: gives back what a patch's author could not see.
 *
 * A model is shown a tag for each secret, and U+FFFD for each byte that is not UTF-8. So is whoever takes
 * a patch out of JSON. Neither stand-in may reach the file in place of the real bytes.
 */
#pragma once

#include "patch/locate.h"
#include "util/lookup.h"

/* Set `original` and leave the rest zero. */
struct unmasker {
	struct span original;
	struct buf restored; /* the operation's lines, with their secrets */
	bool surveyed, damaged;
	struct buf repaired; /* `original` as it was shown */
	struct lookup words; /* from a shown word to its place in `spellings` */
	struct lines spellings;
};

#define AUTO_UNMASKER AUTO(unmasker_release) struct unmasker

void unmasker_release(struct unmasker *unmasker);

/* Points each line's `text` at a copy with the secrets back. Refuses an added tag that stands for none. */
int unmask_secrets(struct unmasker *unmasker, struct operation *operation, struct error *err);

/* Appends a hunk's added lines, each followed by LF, with the file's own bytes for each U+FFFD. */
int unmask_added(struct buf *out, struct unmasker *unmasker, const struct place *place,
		 const struct lines *file, struct error *err);
