/* patch/locate.h: decides where in a file each hunk belongs, or explains why it cannot. */
#pragma once

#include "patch/parse.h"
#include "patch/patch.h"
#include "util/lines.h"

/* A hunk and the lines of the file that it quotes. */
struct place {
	const struct v4a_hunk *hunk;
	size_t number; /* of the hunk, from 1 */
	size_t start, count;
};

/* Fills a place for each hunk, in the file's order. None overlaps another. */
int locate_hunks(struct place *out, const struct operation *operation, const struct lines *file,
		 const struct patch_site *site, struct error *err);
