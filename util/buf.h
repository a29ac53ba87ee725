/* util/buf.h: owned, growable bytes. All zero is empty. */
#pragma once

#include "util/span.h"

/* `data` is NULL until something is added; from then on a NUL follows the bytes. */
struct buf {
	char *data;
	size_t len, capacity;
};

#define AUTO_BUF AUTO(buf_release) struct buf

void buf_release(struct buf *buf);

/* Views that are never NULL, and hold until the buffer changes. */
struct span buf_span(const struct buf *buf);
const char *buf_text(const struct buf *buf);

/* Empties `buf` and returns its bytes as a string for the caller to free. */
char *buf_take(struct buf *buf);

void buf_add(struct buf *buf, struct span bytes);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char byte);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list arguments) PRINTF(2, 0);

/* In a function whose parameters end in `format, ...`: appends what they spell. */
#define BUF_ADD_FORMATTED(buf, format)                                                                       \
	do {                                                                                                 \
		va_list arguments_;                                                                          \
		va_start(arguments_, format);                                                                \
		buf_vprintf(buf, format, arguments_);                                                        \
		va_end(arguments_);                                                                          \
	} while (0)

/* Adds a newline unless the buffer is empty or ends in one. */
void buf_end_line(struct buf *buf);

/* Returns room for `extra` bytes at the end; buf_set_len then says how much of it was used. */
char *buf_reserve(struct buf *buf, size_t extra);
void buf_set_len(struct buf *buf, size_t len);
