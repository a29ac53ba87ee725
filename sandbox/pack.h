/*
 * sandbox/pack.h: files as bytes, for a guest that sees none of the host's. A pack holds folders, regular
 * files and links with their modes and times. It is cut into pieces, which are unpacked one at a time and in
 * order. The guest compiles this too, and only a guest ever unpacks.
 */
#pragma once

#include "util/error.h"
#include "util/walk.h"

/* Begin with pack_start. */
struct pack {
	FTS *walk;
	size_t root_len;
	const FTSENT *file; /* a regular one of which a part is still to come; or NULL */
	size_t offset;	    /* where that part begins */
};

#define AUTO_PACK AUTO(pack_release) struct pack

/* `root` is a folder or a file, and may be a link to one. */
struct pack pack_start(const char *root);
void pack_release(struct pack *pack);

/* Appends the next piece, which is empty once all has been packed. What may not be read is left out. */
int pack_next(struct buf *out, struct pack *pack, struct error *err);

/* Appends a whole pack whose root is one file, folder or link. `content` is a link's target. */
void pack_one(struct buf *out, mode_t mode, struct span content);

int pack_unpack(const char *root, struct span piece, struct error *err);
