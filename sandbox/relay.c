#include "sandbox/relay.h"

#include "sandbox/frame.h"

#include <poll.h>
#include <sys/socket.h>

#define WINDOW (256 * KIB)
#define CHUNK (32 * KIB)
#define OUTBOX_FULL MIB		/* stop reading from connections */
#define OUTBOX_LIMIT (16 * MIB) /* the other end talks and never listens */

struct stream {
	int fd; /* -1 once it is over */
	uint32_t id;
	size_t credit;	    /* how much more the other end will take */
	struct buf pending; /* from the other end, not yet written */
	bool sent_end, got_end;
};

struct relay {
	const struct relay_end *end;
	struct inbox inbox;
	struct buf outbox;
	ARRAY(struct stream) streams;
	uint32_t last_id;
};

static void relay_release(struct relay *relay)
{
	EACH(stream, &relay->streams) {
		close_indirect(&stream->fd);
		buf_release(&stream->pending);
	}
	free(relay->streams.items);
	inbox_release(&relay->inbox);
	buf_release(&relay->outbox);
}

static void post(struct relay *relay, enum frame_type type, uint32_t id, const void *data, size_t len)
{
	frame_put(&relay->outbox, (struct frame){type, id, {data, len}});
}

static void post_number(struct relay *relay, enum frame_type type, uint32_t id, uint32_t number)
{
	post(relay, type, id, &number, sizeof(number));
}

static void add_stream(struct relay *relay, int fd, uint32_t id)
{
	fcntl(fd, F_SETFL, O_NONBLOCK);
	*PUSH(&relay->streams) = (struct stream){.fd = fd, .id = id, .credit = WINDOW};
}

static void reset(struct relay *relay, struct stream *stream)
{
	post(relay, FRAME_RESET, stream->id, "", 0);
	close_indirect(&stream->fd);
}

static void pass_end(const struct stream *stream)
{
	if (stream->got_end && !stream->pending.len)
		shutdown(stream->fd, SHUT_WR);
}

static void serve_stream(struct relay *relay, struct stream *stream, const struct pollfd *polled)
{
	if (polled->events & POLLIN) {
		char chunk[CHUNK];
		ssize_t got = read(stream->fd, chunk, MIN(sizeof(chunk), stream->credit));

		if (got > 0) {
			stream->credit -= (size_t)got;
			post(relay, FRAME_DATA, stream->id, chunk, (size_t)got);
		} else if (got == 0 || errno != EAGAIN) {
			stream->sent_end = true;
			post(relay, FRAME_END, stream->id, "", 0);
		}
	}
	if (polled->events & POLLOUT) {
		ssize_t sent = fd_write_some(stream->fd, &stream->pending);

		if (sent < 0) {
			reset(relay, stream);
		} else if (sent > 0) {
			post_number(relay, FRAME_CREDIT, stream->id, (uint32_t)sent);
			pass_end(stream);
		}
	}
}

static void open_stream(struct relay *relay, uint32_t id, uint16_t port)
{
	/*
	 * The other end may finish all its connections and open as many again before we next read. The
	 * finished ones still count here until the following step has written their last bytes.
	 */
	bool has_room = relay->streams.len < 2 * RELAY_CONNECTIONS;
	int fd = has_room && relay->end->open ? relay->end->open(relay->end->context, port) : -1;

	if (fd < 0)
		post(relay, FRAME_RESET, id, "", 0);
	else
		add_stream(relay, fd, id);
}

/* False for nonsense. A frame for a connection that is over was merely on its way already. */
static bool receive(struct relay *relay, struct frame frame)
{
	struct stream *stream = NULL;
	uint32_t number = 0;

	EACH(candidate, &relay->streams)
		if (candidate->id == frame.id && candidate->fd >= 0)
			stream = candidate;
	if (frame.payload.len == sizeof(number))
		memcpy(&number, frame.payload.data, sizeof(number));
	if (frame.type == FRAME_OPEN && !stream) {
		open_stream(relay, frame.id, (uint16_t)number);
		return true;
	}
	if (!stream)
		return frame.type > FRAME_OPEN && frame.type <= FRAME_RESET;
	switch (frame.type) {
	case FRAME_DATA:
		buf_add(&stream->pending, frame.payload);
		return stream->pending.len <= WINDOW;
	case FRAME_CREDIT:
		stream->credit += number;
		return stream->credit <= WINDOW;
	case FRAME_END:
		stream->got_end = true;
		pass_end(stream);
		return true;
	case FRAME_RESET:
		close_indirect(&stream->fd);
		return true;
	default:
		return false;
	}
}

static bool serve_channel(struct relay *relay, short events)
{
	struct frame frame;
	int found = 0;

	if ((events & ~POLLOUT) && !inbox_fill(&relay->inbox, relay->end->channel))
		return false;
	while ((found = inbox_next(&relay->inbox, &frame)) > 0)
		if (!receive(relay, frame))
			return false;
	if (relay->outbox.len && fd_write_some(relay->end->channel, &relay->outbox) < 0)
		return false;
	return found == 0 && relay->outbox.len < OUTBOX_LIMIT;
}

static void accept_stream(struct relay *relay, const struct relay_listener *listener)
{
	int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);

	if (fd < 0)
		return;
	add_stream(relay, fd, ++relay->last_id);
	post_number(relay, FRAME_OPEN, relay->last_id, listener->port);
}

static void drop_finished(struct relay *relay)
{
	size_t kept = 0;

	EACH(stream, &relay->streams) {
		if (stream->sent_end && stream->got_end && !stream->pending.len)
			close_indirect(&stream->fd);
		if (stream->fd < 0)
			buf_release(&stream->pending);
		else
			relay->streams.items[kept++] = *stream;
	}
	relay->streams.len = kept;
}

/* A descriptor that is wanted for nothing is left out, or its hang-up would wake us for ever. */
static struct pollfd interest(int fd, bool reading, bool writing)
{
	return (struct pollfd){.fd = reading || writing ? fd : -1,
			       .events = (short)((reading ? POLLIN : 0) | (writing ? POLLOUT : 0))};
}

static bool step(struct relay *relay)
{
	size_t streams = relay->streams.len, listeners = relay->end->listeners.len, count = 0;
	AUTO_FREE struct pollfd *polled = xalloc(streams + listeners + 1, sizeof(*polled));
	bool has_room = relay->outbox.len < OUTBOX_FULL;

	EACH(stream, &relay->streams)
		polled[count++] = interest(stream->fd, has_room && stream->credit && !stream->sent_end,
					   stream->pending.len);
	EACH(listener, &relay->end->listeners)
		polled[count++] = interest(listener->fd, streams < RELAY_CONNECTIONS, false);
	polled[count] = interest(relay->end->channel, true, relay->outbox.len);
	if (poll(polled, count + 1, -1) < 0)
		return errno == EINTR;
	for (size_t i = 0; i < streams; i++)
		if (polled[i].revents)
			serve_stream(relay, &relay->streams.items[i], &polled[i]);
	for (size_t i = 0; i < listeners; i++)
		if (polled[streams + i].revents && relay->streams.len < RELAY_CONNECTIONS)
			accept_stream(relay, &relay->end->listeners.items[i]);
	return serve_channel(relay, polled[count].revents);
}

void relay_run(const struct relay_end *end)
{
	AUTO(relay_release) struct relay relay = {.end = end};

	fcntl(end->channel, F_SETFL, O_NONBLOCK);
	while (step(&relay))
		drop_finished(&relay);
}
