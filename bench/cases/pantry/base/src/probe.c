#include "probe.h"

#include <stdint.h>

/* FNV-1a */
static uint32_t hash(const char *key)
{
	uint32_t value = 2166136261u;

	for (; *key; key++)
		value = (value ^ (unsigned char)*key) * 16777619u;
	return value;
}

size_t probe_first(const char *key, size_t capacity)
{
	return hash(key) & (capacity - 1);
}

size_t probe_next(size_t index, size_t capacity)
{
	return (index + 1) & (capacity - 1);
}
