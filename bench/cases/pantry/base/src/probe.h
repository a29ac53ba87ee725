/* The order in which a table's slots are tried. */
#pragma once

#include <stddef.h>

size_t probe_first(const char *key, size_t capacity);
size_t probe_next(size_t index, size_t capacity);
