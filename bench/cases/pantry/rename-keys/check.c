#include "pantry.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
	struct pantry *store = pantry_new();
	char same[] = "name";

	assert(pantry_set(store, "name", "Ana") == PANTRY_OK);
	pantry_rename(store, "name", same);
	assert(pantry_get(store, "name"));
	assert(strcmp(pantry_get(store, "name"), "Ana") == 0);
	return 0;
}
