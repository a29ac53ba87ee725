/* util/hash.h: names for things: digests of their content, or random ones. */
#pragma once

#include "util/span.h"

#include <nettle/sha2.h>

/* 128 bits of SHA-256, as a string. */
struct digest {
	char hex[33];
};

/* Digests a series of fields; ("ab", "c") and ("a", "bc") differ. */
struct hasher {
	struct sha256_ctx state;
};

struct hasher hasher_start(void);
void hasher_add(struct hasher *hasher, struct span field);
void hasher_add_all(struct hasher *hasher, const char *const *fields); /* NULL-terminated */

/* For a file in pieces, which are no fields. Alone they give the start of its plain SHA-256. */
static inline void hasher_extend(struct hasher *hasher, struct span bytes)
{
	sha256_update(&hasher->state, bytes.len, (const uint8_t *)bytes.data);
}

struct digest hasher_finish(struct hasher *hasher);

struct digest digest_of(struct span bytes);
struct digest digest_of_all(const char *const *fields); /* NULL-terminated */
struct digest digest_random(void);
