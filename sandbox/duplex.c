#include "sandbox/duplex.h"

#include "sandbox/frame.h"
#include "util/halt.h"

#include <poll.h>

#define CHUNK (64 * KIB)
#define QUEUE_FULL (256 * KIB)
#define RELAY_QUEUE_LIMIT (128 * MIB) /* more than the relay's own windows allow */
#define SIGN_OF_LIFE_SECONDS 5

struct duplex {
	const struct duplex_end *end;
	struct inbox inbox;
	struct buf outbox;
	struct buf queues[DUPLEX_SOCKETS]; /* from the other end, not yet written */
	bool may_send;
	double last_heard, last_sent;
};

static void duplex_release(struct duplex *duplex)
{
	inbox_release(&duplex->inbox);
	buf_release(&duplex->outbox);
	for (size_t i = 0; i < DUPLEX_SOCKETS; i++)
		buf_release(&duplex->queues[i]);
}

static void post(struct duplex *duplex, uint32_t socket, struct span bytes)
{
	frame_put(&duplex->outbox, (struct frame){FRAME_DATA, socket, bytes});
	duplex->last_sent = clock_seconds();
}

static bool receive(struct duplex *duplex)
{
	struct frame frame;
	int found = 0;

	if (!inbox_fill(&duplex->inbox, duplex->end->input))
		return false;
	while ((found = inbox_next(&duplex->inbox, &frame)) > 0) {
		if (frame.type != FRAME_DATA || frame.id >= DUPLEX_SOCKETS)
			return false;
		buf_add(&duplex->queues[frame.id], frame.payload);
		duplex->may_send = true;
	}
	return found == 0 && duplex->queues[DUPLEX_RELAY].len < RELAY_QUEUE_LIMIT;
}

static bool serve_socket(struct duplex *duplex, uint32_t index, const struct pollfd *polled)
{
	char chunk[CHUNK];

	if (polled->revents & POLLOUT && fd_write_some(polled->fd, &duplex->queues[index]) < 0)
		return false;
	if (!(polled->revents & POLLIN))
		return !(polled->revents & (POLLHUP | POLLERR));
	ssize_t got = read(polled->fd, chunk, sizeof(chunk));

	if (got > 0)
		post(duplex, index, (struct span){chunk, (size_t)got});
	return got > 0 || (got < 0 && errno == EAGAIN);
}

/* Only the channel can hold the stream up: nobody reads the relay once a set-up has ended. */
static bool step(struct duplex *duplex)
{
	const struct duplex_end *end = duplex->end;
	bool listens = duplex->queues[DUPLEX_CHANNEL].len < QUEUE_FULL;
	bool has_room = duplex->may_send && duplex->outbox.len < QUEUE_FULL;
	double wait = end->patience > 0 ? MIN(end->patience, SIGN_OF_LIFE_SECONDS) : SIGN_OF_LIFE_SECONDS;
	struct pollfd polled[DUPLEX_SOCKETS + 2];

	if (has_room && clock_seconds() - duplex->last_sent >= SIGN_OF_LIFE_SECONDS)
		post(duplex, DUPLEX_CHANNEL, span_of(""));
	for (size_t i = 0; i < DUPLEX_SOCKETS; i++)
		polled[i] = (struct pollfd){end->sockets[i], (short)((has_room ? POLLIN : 0) |
								     (duplex->queues[i].len ? POLLOUT : 0))};
	polled[DUPLEX_SOCKETS] = (struct pollfd){listens ? end->input : -1, POLLIN};
	polled[DUPLEX_SOCKETS + 1] = (struct pollfd){duplex->outbox.len ? end->output : -1, POLLOUT};
	if (poll(polled, COUNT(polled), (int)(wait * 1e3)) < 0)
		return errno == EINTR;
	for (uint32_t i = 0; i < DUPLEX_SOCKETS; i++)
		if (!serve_socket(duplex, i, &polled[i]))
			return false;
	if (polled[DUPLEX_SOCKETS].revents || !listens)
		duplex->last_heard = clock_seconds();
	if ((polled[DUPLEX_SOCKETS].revents && !receive(duplex)) ||
	    (duplex->outbox.len && fd_write_some(end->output, &duplex->outbox) < 0))
		return false;
	return end->patience <= 0 || clock_seconds() - duplex->last_heard < end->patience;
}

void duplex_run(const struct duplex_end *end)
{
	AUTO(duplex_release)
	struct duplex duplex = {end, .may_send = !end->opening.len, .last_heard = clock_seconds(),
				.last_sent = -INFINITY};
	const int all[] = {end->input, end->output, end->sockets[DUPLEX_CHANNEL], end->sockets[DUPLEX_RELAY]};

	for (size_t i = 0; i < COUNT(all); i++)
		fcntl(all[i], F_SETFL, O_NONBLOCK);
	buf_add(&duplex.outbox, end->opening);
	while (step(&duplex))
		continue;
}
