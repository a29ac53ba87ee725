/* Operations on several keys. */
#include "glob.h"
#include "pantry.h"
#include "table.h"

#include <stdlib.h>
#include <string.h>

enum pantry_status pantry_copy(struct pantry *store, const char *from, const char *to)
{
	const char *value = pantry_get(store, from);

	if (!value)
		return PANTRY_MISSING;

	char *held = strdup(value);

	if (!held)
		return PANTRY_NO_SPACE;

	enum pantry_status status = pantry_set(store, to, held);

	free(held);
	return status;
}

size_t pantry_count_matching(const struct pantry *store, const char *pattern)
{
	size_t count = 0;

	for (size_t i = 0; i < store->table.capacity; i++) {
		const char *key = store->table.slots[i].key;

		count += key && glob_match(pattern, key);
	}
	return count;
}
