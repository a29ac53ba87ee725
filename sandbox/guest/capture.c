#include "sandbox/guest/capture.h"

static void trim_tail(struct capture *capture)
{
	struct buf *tail = &capture->tail;
	size_t wanted = capture->limit - capture->head.len;

	if (tail->len <= wanted)
		return;
	memmove(tail->data, tail->data + tail->len - wanted, wanted);
	buf_set_len(tail, wanted);
}

bool capture_read(struct capture *capture, int fd)
{
	char chunk[64 * KIB];
	ssize_t got = read(fd, chunk, sizeof(chunk));

	if (got <= 0)
		return false;
	struct span bytes = {chunk, (size_t)got};
	struct span first = span_head(bytes, capture->limit / 2 - capture->head.len);

	capture->total += bytes.len;
	buf_add(&capture->head, first);
	buf_add(&capture->tail, span_skip(bytes, first.len));
	if (capture->tail.len > 2 * capture->limit)
		trim_tail(capture);
	return true;
}

static bool ends_line(char byte)
{
	return byte == '\n' || byte == '\r';
}

struct span capture_last_line(const struct capture *capture)
{
	struct span text = buf_span(capture->tail.len ? &capture->tail : &capture->head);

	while (text.len && !ends_line(text.data[text.len - 1]))
		text.len--;
	text = span_trim_end(text);
	size_t start = text.len;

	while (start && !ends_line(text.data[start - 1]))
		start--;
	/* The tail may begin in the middle of a line. */
	return span_skip(text, capture->tail.len && !start ? text.len : start);
}

void capture_finish(struct capture *capture, struct buf *out)
{
	trim_tail(capture);
	*out = TAKE(capture->head);
	if (capture->total > capture->limit)
		buf_printf(out, "\n[assay: %zu bytes of output left out]\n", capture->total - capture->limit);
	buf_add(out, buf_span(&capture->tail));
	buf_release(&capture->tail);
}
