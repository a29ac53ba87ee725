#include "pantry.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

/* Refusing such a key is as good as keeping it. Losing it silently is not. */
int main(void)
{
	struct pantry *store = pantry_new(), *loaded = pantry_new();

	if (pantry_set(store, "#general", "muted") == PANTRY_INVALID ||
	    pantry_save(store, "build/check.db") == PANTRY_INVALID)
		return 0;
	assert(pantry_load(loaded, "build/check.db") == PANTRY_OK);
	assert(pantry_get(loaded, "#general"));
	assert(strcmp(pantry_get(loaded, "#general"), "muted") == 0);
	return 0;
}
