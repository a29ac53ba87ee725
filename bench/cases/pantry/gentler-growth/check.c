#include "pantry.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
	struct pantry *store = pantry_new();
	char key[32];

	for (int i = 0; i < 12000; i++) {
		snprintf(key, sizeof(key), "user:%d", i);
		assert(pantry_set(store, key, "x") == PANTRY_OK);
	}
	for (int i = 0; i < 12000; i++) {
		snprintf(key, sizeof(key), "user:%d", i);
		assert(pantry_get(store, key));
	}
	return 0;
}
