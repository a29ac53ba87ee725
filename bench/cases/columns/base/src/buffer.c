#include "buffer.h"
#include "memory.h"

#include <stdlib.h>

void buffer_add(struct buffer *buffer, char byte)
{
	if (buffer->length + 2 > buffer->capacity) {
		buffer->capacity = buffer->capacity ? buffer->capacity * 2 : 32;
		buffer->data = resize(buffer->data, buffer->capacity, 1);
	}
	buffer->data[buffer->length++] = byte;
	buffer->data[buffer->length] = '\0';
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}

void buffer_clear(struct buffer *buffer)
{
	buffer->length = 0;
}

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){0};
}
