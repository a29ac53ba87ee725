#include "util/buf.h"

void buf_release(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){0};
}

const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

struct span buf_span(const struct buf *buf)
{
	return (struct span){buf_text(buf), buf->len};
}

char *buf_take(struct buf *buf)
{
	char *text = buf->data ? buf->data : xalloc(1, 1);

	*buf = (struct buf){0};
	return text;
}

char *buf_reserve(struct buf *buf, size_t extra)
{
	size_t needed = buf->len + extra + 1;

	if (!buf->data || needed > buf->capacity) {
		buf->capacity = MAX(needed, MAX(buf->capacity * 2, 64));
		buf->data = xrealloc(buf->data, buf->capacity);
		buf->data[buf->len] = '\0';
	}
	return buf->data + buf->len;
}

void buf_set_len(struct buf *buf, size_t len)
{
	buf->len = len;
	if (buf->data)
		buf->data[len] = '\0';
}

void buf_add(struct buf *buf, struct span bytes)
{
	if (!bytes.len)
		return;
	memcpy(buf_reserve(buf, bytes.len), bytes.data, bytes.len);
	buf_set_len(buf, buf->len + bytes.len);
}

void buf_puts(struct buf *buf, const char *text)
{
	buf_add(buf, span_of(text));
}

void buf_putc(struct buf *buf, char byte)
{
	buf_add(buf, (struct span){&byte, 1});
}

void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	int len = vsnprintf(NULL, 0, format, again);
	va_end(again);
	if (len <= 0)
		return;
	vsnprintf(buf_reserve(buf, (size_t)len), (size_t)len + 1, format, arguments);
	buf->len += (size_t)len;
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	BUF_ADD_FORMATTED(buf, format);
}

void buf_end_line(struct buf *buf)
{
	if (buf->len && buf->data[buf->len - 1] != '\n')
		buf_putc(buf, '\n');
}
