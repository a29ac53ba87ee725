#pragma once

#include <stddef.h>

/* Like realloc and strdup, but they end the program when memory runs out. */
void *resize(void *block, size_t count, size_t size);
char *duplicate(const char *text);
