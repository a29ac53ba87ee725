/* patch/encoding.h: takes a file's text out of its encoding and puts it back, never mixing two encodings. */
#pragma once

#include "util/buf.h"
#include "util/error.h"

/*
 * A file without its byte-order mark. UTF-16 and UTF-32 have become UTF-8; any other bytes are as they were.
 */
struct decoded {
	struct span text;
	const struct encoding *marked; /* the encoding that the byte-order mark named, or NULL */
	struct buf storage;
};

#define AUTO_DECODED AUTO(decoded_release) struct decoded

void decoded_release(struct decoded *decoded);

/* `out` may borrow from `saved`. */
void encoding_decode(struct decoded *out, struct span saved);

/*
 * A file's text if it is in UTF-16 or UTF-32, and else its bytes as they are. It may borrow from `scratch`.
 */
struct span encoding_narrow(struct decoded *scratch, struct span saved);

bool encoding_is_utf8(struct span bytes);

/* A new text for a decoded file. */
struct revision {
	struct span text;
	struct span added; /* the lines of `text` that are new */
	bool is_native;	   /* their author is known to write in the file's own encoding, which is not UTF-8 */
};

/* Appends the revision in the file's encoding. Refuses if the added lines may be in another one. */
int encoding_encode(struct buf *out, const struct decoded *file, const struct revision *revision,
		    struct error *err);
