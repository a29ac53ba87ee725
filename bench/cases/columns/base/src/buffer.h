/* A string that grows. It starts as {0}. */
#pragma once

#include <stddef.h>

struct buffer {
	char *data;
	size_t length;
	size_t capacity;
};

void buffer_add(struct buffer *buffer, char byte);
const char *buffer_text(const struct buffer *buffer);

/* Empties the buffer and keeps its memory. */
void buffer_clear(struct buffer *buffer);

/* Empties the buffer and frees its memory. */
void buffer_release(struct buffer *buffer);
