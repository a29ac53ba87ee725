#include "pantry.h"
#include "table.h"

#include <stdlib.h>
#include <string.h>

struct pantry *pantry_new(void)
{
	return calloc(1, sizeof(struct pantry));
}

void pantry_free(struct pantry *store)
{
	if (store)
		table_release(&store->table);
	free(store);
}

static bool is_valid(const char *key, const char *value)
{
	return *key && strlen(key) <= PANTRY_MAX_KEY && !strpbrk(key, "=\n") &&
	       strlen(value) <= PANTRY_MAX_VALUE;
}

enum pantry_status pantry_set(struct pantry *store, const char *key, const char *value)
{
	if (!is_valid(key, value))
		return PANTRY_INVALID;

	struct slot *slot = table_find(&store->table, key);
	char *own_value = strdup(value);

	if (!own_value)
		return PANTRY_NO_SPACE;
	if (slot) {
		free(slot->value);
		slot->value = own_value;
		return PANTRY_OK;
	}

	char *own_key = strdup(key);

	if (own_key && table_insert(&store->table, own_key, own_value))
		return PANTRY_OK;
	free(own_key);
	free(own_value);
	return PANTRY_NO_SPACE;
}

const char *pantry_get(const struct pantry *store, const char *key)
{
	const struct slot *slot = table_find(&store->table, key);

	return slot ? slot->value : NULL;
}

enum pantry_status pantry_delete(struct pantry *store, const char *key)
{
	struct slot *slot = table_find(&store->table, key);

	if (!slot)
		return PANTRY_MISSING;
	table_remove(&store->table, slot);
	return PANTRY_OK;
}

size_t pantry_count(const struct pantry *store)
{
	return store->table.count;
}
