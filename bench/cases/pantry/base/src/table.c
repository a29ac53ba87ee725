#include "table.h"
#include "probe.h"

#include <stdlib.h>
#include <string.h>

enum {
	FIRST_CAPACITY = 8
};

struct slot *table_find(const struct table *table, const char *key)
{
	size_t index = probe_first(key, table->capacity);

	for (size_t tried = 0; tried < table->capacity; tried++) {
		struct slot *slot = &table->slots[index];

		if (!slot->key && !slot->vacated)
			break;
		if (slot->key && strcmp(slot->key, key) == 0)
			return slot;
		index = probe_next(index, table->capacity);
	}
	return NULL;
}

static bool place(struct table *table, char *key, char *value)
{
	size_t index = probe_first(key, table->capacity);

	for (size_t tried = 0; tried < table->capacity; tried++) {
		struct slot *slot = &table->slots[index];

		if (!slot->key) {
			table->used += !slot->vacated;
			table->count++;
			*slot = (struct slot){.key = key, .value = value};
			return true;
		}
		index = probe_next(index, table->capacity);
	}
	return false;
}

static size_t next_capacity(const struct table *table)
{
	if (table->capacity == 0)
		return FIRST_CAPACITY;
	if (table->count < table->capacity / 2)
		return table->capacity;
	return table->capacity * 2;
}

static bool rebuild(struct table *table)
{
	struct table fresh = {.capacity = next_capacity(table)};

	fresh.slots = calloc(fresh.capacity, sizeof(*fresh.slots));
	if (!fresh.slots)
		return false;
	for (size_t i = 0; i < table->capacity; i++)
		if (table->slots[i].key)
			place(&fresh, table->slots[i].key, table->slots[i].value);
	free(table->slots);
	*table = fresh;
	return true;
}

bool table_insert(struct table *table, char *key, char *value)
{
	if (table->used >= table->capacity / 4 * 3 && !rebuild(table))
		return false;
	return place(table, key, value);
}

void table_remove(struct table *table, struct slot *slot)
{
	free(slot->key);
	free(slot->value);
	*slot = (struct slot){.vacated = true};
	table->count--;
}

void table_release(struct table *table)
{
	for (size_t i = 0; i < table->capacity; i++) {
		free(table->slots[i].key);
		free(table->slots[i].value);
	}
	free(table->slots);
}
