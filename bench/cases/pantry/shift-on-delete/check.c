#include "pantry.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
	char keys[6][32];

	for (int round = 0; round < 200; round++) {
		struct pantry *store = pantry_new();

		for (int i = 0; i < 6; i++) {
			snprintf(keys[i], sizeof(keys[i]), "%d", (round * 6 + i) * 7919);
			assert(pantry_set(store, keys[i], "x") == PANTRY_OK);
		}
		for (int i = 0; i < 6; i++) {
			assert(pantry_delete(store, keys[i]) == PANTRY_OK);
			for (int j = i + 1; j < 6; j++)
				assert(pantry_get(store, keys[j]));
		}
		pantry_free(store);
	}
	return 0;
}
