#include "pantry.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
	static char value[4096 + 1];

	for (const char *fill = "x\n"; *fill; fill++) {
		struct pantry *store = pantry_new(), *loaded = pantry_new();

		memset(value, *fill, 4096);
		assert(pantry_set(store, "certificate", value) == PANTRY_OK);
		assert(pantry_save(store, "build/check.db") == PANTRY_OK);
		assert(pantry_load(loaded, "build/check.db") == PANTRY_OK);
		assert(strcmp(pantry_get(loaded, "certificate"), value) == 0);
	}
	return 0;
}
