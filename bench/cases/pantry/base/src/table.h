/* A hash table with linear probing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A slot with no key is free. It is `vacated` if it once had one, and a search must go past it. */
struct slot {
	char *key;
	char *value;
	bool vacated;
};

struct table {
	struct slot *slots;
	size_t capacity;
	size_t count;
	size_t used; /* slots that are full or vacated */
};

struct pantry {
	struct table table;
};

/* Returns the key's slot, or NULL. */
struct slot *table_find(const struct table *table, const char *key);

/* Adds a key that is not there yet. On success the table owns both strings. */
bool table_insert(struct table *table, char *key, char *value);

void table_remove(struct table *table, struct slot *slot);
void table_release(struct table *table);
