/* The host's end of the relay, with this test as the guest's end. */
#include "sandbox/frame.h"
#include "sandbox/relay.h"
#include "tests/unit/fixture.h"
#include "util/file.h"
#include "util/parallel.h"

#include <sys/socket.h>
#include <unistd.h>

/* Plays a server that hangs up at once. */
static int open_and_hang_up(void *context, uint16_t port)
{
	int ends[2] = {-1, -1};

	(void)context, (void)port;
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0)
		close(ends[0]);
	return ends[1];
}

static void run_relay(void *end)
{
	relay_run(end);
}

static void put_frames(struct buf *out, enum frame_type type, uint32_t first, const char *payload)
{
	for (uint32_t id = first; id < first + RELAY_CONNECTIONS; id++)
		frame_put(out, (struct frame){type, id, span_of(payload)});
}

/* Waits to hear of each connection from `first` on, and returns how many were refused. */
static size_t count_refusals(struct inbox *inbox, int channel, uint32_t first)
{
	size_t heard = 0, refused = 0;

	while (heard < RELAY_CONNECTIONS && inbox_fill(inbox, channel)) {
		for (struct frame frame; inbox_next(inbox, &frame) > 0;) {
			heard += frame.id >= first;
			refused += frame.id >= first && frame.type == FRAME_RESET;
		}
	}
	return refused + RELAY_CONNECTIONS - heard;
}

/* A host that was kept waiting for a processor reads the ends and the openings all at once. */
TEST(every_connection_can_be_replaced_at_once)
{
	int ends[2];
	AUTO_INBOX inbox = {0};
	struct task host;
	size_t refused = 0;

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	struct relay_end end = {.channel = ends[0], .open = open_and_hang_up};

	task_start(&host, run_relay, &end);
	for (uint32_t round = 0; round < 4 && !refused; round++) {
		uint32_t first = 1 + round * RELAY_CONNECTIONS;
		AUTO_BUF frames = {0};

		if (round > 1)
			put_frames(&frames, FRAME_DATA, first - RELAY_CONNECTIONS, "as TLS says goodbye");
		if (round > 0)
			put_frames(&frames, FRAME_END, first - RELAY_CONNECTIONS, "");
		put_frames(&frames, FRAME_OPEN, first, "");
		fd_write_all(ends[1], buf_span(&frames));
		refused = count_refusals(&inbox, ends[1], first);
	}
	close(ends[1]);
	task_wait(&host);
	close(ends[0]);
	assert_int_equal(refused, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_connection_can_be_replaced_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
