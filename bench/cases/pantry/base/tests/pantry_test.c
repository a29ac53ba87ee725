#include "pantry.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

static int holds(const struct pantry *store, const char *key, const char *value)
{
	const char *found = pantry_get(store, key);

	return found && strcmp(found, value) == 0;
}

static void set_get_and_delete(struct pantry *store)
{
	assert(pantry_set(store, "name", "Ana") == PANTRY_OK);
	assert(pantry_set(store, "name", "Ben") == PANTRY_OK);
	assert(holds(store, "name", "Ben") && pantry_count(store) == 1);
	assert(pantry_copy(store, "name", "alias") == PANTRY_OK);
	assert(pantry_delete(store, "name") == PANTRY_OK);
	assert(!pantry_get(store, "name") && holds(store, "alias", "Ben"));
}

static void limits(struct pantry *store)
{
	char value[PANTRY_MAX_VALUE + 2] = {0};

	memset(value, 'x', PANTRY_MAX_VALUE);
	assert(pantry_set(store, "long", value) == PANTRY_OK);
	value[PANTRY_MAX_VALUE] = 'x';
	assert(pantry_set(store, "long", value) == PANTRY_INVALID);
	assert(pantry_set(store, "", "empty") == PANTRY_INVALID);
	assert(pantry_set(store, "a=b", "c") == PANTRY_INVALID);
}

static void many_keys(struct pantry *store)
{
	char key[32];

	for (int i = 0; i < 200; i++) {
		snprintf(key, sizeof(key), "user:%d", i);
		assert(pantry_set(store, key, key) == PANTRY_OK);
	}
	assert(pantry_count(store) == 200 && holds(store, "user:7", "user:7"));
	assert(pantry_count_matching(store, "user:?") == 10);
	assert(pantry_count_matching(store, "*:*9") == 20);
}

static void save_and_load(struct pantry *store)
{
	struct pantry *loaded = pantry_new();

	assert(pantry_set(store, "note", "a=b\nc\\n") == PANTRY_OK);
	assert(pantry_save(store, "build/test.db") == PANTRY_OK);
	assert(pantry_load(loaded, "build/test.db") == PANTRY_OK);
	assert(holds(loaded, "note", "a=b\nc\\n"));
	pantry_free(loaded);
}

static void run(const char *name, void (*test)(struct pantry *))
{
	struct pantry *store = pantry_new();

	test(store);
	pantry_free(store);
	printf("ok %s\n", name);
}

int main(void)
{
	run("set_get_and_delete", set_get_and_delete);
	run("limits", limits);
	run("many_keys", many_keys);
	run("save_and_load", save_and_load);
	return 0;
}
