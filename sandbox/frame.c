#include "sandbox/frame.h"

#include <sys/socket.h>

#define READ_SIZE (64 * KIB)

struct header {
	uint32_t type, id, len;
};

void frame_put(struct buf *out, struct frame frame)
{
	struct header header = {frame.type, frame.id, (uint32_t)frame.payload.len};

	buf_add(out, (struct span){(const char *)&header, sizeof(header)});
	buf_add(out, frame.payload);
}

void inbox_release(struct inbox *inbox)
{
	buf_release(&inbox->bytes);
	inbox->taken = 0;
}

bool inbox_fill(struct inbox *inbox, int fd)
{
	struct buf *bytes = &inbox->bytes;

	if (inbox->taken) {
		memmove(bytes->data, bytes->data + inbox->taken, bytes->len - inbox->taken);
		buf_set_len(bytes, bytes->len - TAKE(inbox->taken));
	}
	ssize_t got = read(fd, buf_reserve(bytes, READ_SIZE), READ_SIZE);

	if (got > 0)
		buf_set_len(bytes, bytes->len + (size_t)got);
	return got > 0 || (got < 0 && (errno == EINTR || errno == EAGAIN));
}

int inbox_next(struct inbox *inbox, struct frame *out)
{
	struct span rest = span_skip(buf_span(&inbox->bytes), inbox->taken);
	struct header header;

	if (rest.len < sizeof(header))
		return 0;
	memcpy(&header, rest.data, sizeof(header));
	if (header.type < FRAME_CONFIGURE || header.type >= FRAME_TYPES || header.len > FRAME_LIMIT)
		return -1;
	if (rest.len - sizeof(header) < header.len)
		return 0;
	*out = (struct frame){header.type, header.id, {rest.data + sizeof(header), header.len}};
	inbox->taken += sizeof(header) + header.len;
	return 1;
}

ssize_t fd_write_some(int fd, struct buf *bytes)
{
	ssize_t sent = send(fd, bytes->data, bytes->len, MSG_NOSIGNAL);

	if (sent < 0 && errno == ENOTSOCK)
		sent = write(fd, bytes->data, bytes->len);
	if (sent < 0)
		return errno == EAGAIN || errno == EINTR ? 0 : -1;
	memmove(bytes->data, bytes->data + sent, bytes->len - (size_t)sent);
	buf_set_len(bytes, bytes->len - (size_t)sent);
	return sent;
}
