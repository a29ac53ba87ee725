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

void capture_finish(struct capture *capture, struct buf *out)
{
	trim_tail(capture);
	*out = TAKE(capture->head);
	if (capture->total > capture->limit)
		buf_printf(out, "\n[assay: %zu bytes of output left out]\n", capture->total - capture->limit);
	buf_add(out, buf_span(&capture->tail));
	buf_release(&capture->tail);
}
