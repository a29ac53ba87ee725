#include "memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *resize(void *block, size_t count, size_t size)
{
	block = count <= SIZE_MAX / size ? realloc(block, count ? count * size : 1) : NULL;
	if (!block) {
		fputs("columns: out of memory\n", stderr);
		exit(1);
	}
	return block;
}

char *duplicate(const char *text)
{
	return strcpy(resize(NULL, strlen(text) + 1, 1), text);
}
