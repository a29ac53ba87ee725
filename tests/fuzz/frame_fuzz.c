/* Any bytes as what a guest sends: on its main channel, on the relay's, and to the proxy. */
#include "sandbox/destination.h"
#include "sandbox/frame.h"
#include "sandbox/protocol.h"
#include "sandbox/relay.h"
#include "util/file.h"

#include <sys/socket.h>
#include <unistd.h>

#define SOCKET_ROOM (64 * KIB) /* what can be written before anything reads */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A socket from which `bytes` can be read, and then nothing. The caller closes it and `*far_end`. */
static int socket_holding(struct span bytes, int *far_end)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0 || fd_write_all(ends[1], bytes) < 0)
		abort();
	shutdown(ends[1], SHUT_WR);
	*far_end = ends[1];
	return ends[0];
}

/* Whatever is accepted must be written back as the very bytes that it was read from. */
static void read_outcome(struct span payload)
{
	AUTO_OUTCOME outcome = {0};
	AUTO_ORDER order = {0};
	AUTO_BUF again = {0};

	if (!wire_outcome(&(struct wire){.in = payload}, &outcome))
		return;
	if (!wire_outcome(&(struct wire){.out = &again}, &outcome) || !span_equal(buf_span(&again), payload))
		abort();
	strvec_push_all(&order.collect, STRINGS("**/*", "/tmp"));
	if (!outcome_answers(&outcome, &order))
		return;
	EACH(file, &outcome.files)
		if (strstr(file->path, "/../") || (*file->path == '/' && !starts_with(file->path, "/tmp")))
			abort();
}

static void read_frames(struct span bytes)
{
	AUTO_CLOSE int guest = -1;
	AUTO_CLOSE int channel = socket_holding(bytes, &guest);
	AUTO_INBOX inbox = {0};
	AUTO_BUF again = {0};
	struct frame frame;

	for (int found = 0; found == 0 && inbox_fill(&inbox, channel);)
		while ((found = inbox_next(&inbox, &frame)) > 0) {
			frame_put(&again, frame);
			read_outcome(frame.payload);
		}
	if (!span_equal(buf_span(&again), span_head(bytes, again.len)))
		abort();
}

static int open_short_answer(void *context, uint16_t port)
{
	AUTO_CLOSE int server = -1;

	(void)context;
	return port ? socket_holding(span_of("answer"), &server) : -1;
}

static void relay(struct span bytes)
{
	AUTO_CLOSE int guest = -1;
	AUTO_CLOSE int channel = socket_holding(bytes, &guest);

	relay_run(&(struct relay_end){.channel = channel, .open = open_short_answer});
}

static void read_request(struct span bytes)
{
	AUTO_BUF forward = {0};
	struct destination to;

	if (destination_of_request(&to, &forward, bytes) && (!to.port || strpbrk(to.host, "/@?#%\\ \r\n")))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span bytes = span_head((struct span){(const char *)data, size}, SOCKET_ROOM);

	read_frames(bytes);
	read_outcome(bytes);
	relay(bytes);
	read_request(bytes);
	return 0;
}
