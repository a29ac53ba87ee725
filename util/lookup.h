/* util/lookup.h: a hash table from borrowed bytes to numbers. All zero is empty. */
#pragma once

#include "util/span.h"

struct lookup {
	struct lookup_slot *slots;
	size_t len, capacity;
};

#define AUTO_LOOKUP AUTO(lookup_release) struct lookup

void lookup_release(struct lookup *lookup);

/* The number kept for `key`, or NULL. The address holds until the next lookup_add. */
size_t *lookup_find(const struct lookup *lookup, struct span key);

/* As lookup_find, but a new key is first given `value`. Its bytes must outlive the table. */
size_t *lookup_add(struct lookup *lookup, struct span key, size_t value);

/* Quick, and no defence against collisions made on purpose. */
uint64_t lookup_hash(struct span bytes);
