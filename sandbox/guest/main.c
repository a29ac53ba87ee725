/* sandbox/guest/main.c: answers the host's requests until its channel closes. */
#include "sandbox/frame.h"
#include "sandbox/guest/builds.h"
#include "sandbox/guest/container.h"
#include "sandbox/guest/filter.h"
#include "sandbox/guest/job.h"
#include "sandbox/guest/machine.h"
#include "sandbox/guest/root.h"
#include "sandbox/guest/workspace.h"
#include "sandbox/pack.h"
#include "util/file.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define JOB_NAMESPACES (CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS)

/* A supervisor writes its progress and then its answer to a socket, as frames. */
struct running {
	uint32_t id;
	int socket;
	struct inbox answer;
};

struct server {
	struct guest guest;
	struct inbox inbox;
	ARRAY(struct running) jobs;
	struct strvec scratches; /* the workspaces that have been made */
	struct pack layer;	 /* once the host has begun to fetch it */
};

static void answer(int fd, struct frame frame)
{
	AUTO_BUF bytes = {0};

	frame_put(&bytes, frame);
	if (fd_write_all(fd, buf_span(&bytes)) < 0)
		_exit(EXIT_FAILURE);
}

static void answer_error(int fd, uint32_t id, const struct error *err)
{
	answer(fd, (struct frame){err->kind == ERROR_INPUT ? FRAME_REFUSED : FRAME_FAILED, id,
				  span_of(err->message)});
}

static int configure(struct guest *guest, struct frame request, struct error *err)
{
	if (!wire_config(&(struct wire){.in = request.payload}, &guest->config))
		return error_set(err, ERROR_FATAL, "cannot read the configuration");
	if ((guest->is_machine && machine_configure(&guest->config, err) < 0) ||
	    root_prepare(guest, err) < 0 || builds_prepare(guest, err) < 0 || filter_install(err) < 0)
		return -1;
	answer(guest->channel, (struct frame){FRAME_DONE, request.id, span_of("")});
	return 0;
}

static int take_files(const struct guest *guest, struct frame request, struct error *err)
{
	struct wire wire = {.in = request.payload};
	AUTO_FREE char *root = NULL;

	wire_text(&wire, &root);
	if (pack_unpack(root, wire.in, err) < 0)
		return -1;
	answer(guest->channel, (struct frame){FRAME_DONE, request.id, span_of("")});
	return 0;
}

static int give_layer(struct server *server, struct frame request, struct error *err)
{
	AUTO_BUF piece = {0};

	if (!server->layer.walk)
		server->layer = pack_start(GUEST_DRAFT);
	if (pack_next(&piece, &server->layer, err) < 0)
		return -1;
	answer(server->guest.channel, (struct frame){FRAME_DONE, request.id, buf_span(&piece)});
	return 0;
}

static _Noreturn void supervise(struct guest *guest, const struct order *order, uint32_t id, int socket)
{
	struct outcome outcome = {0};
	struct buf payload = {0};
	struct error err = {0};

	close_indirect(&guest->channel);
	if (job_supervise(&outcome, guest, order, socket, &err) < 0) {
		answer_error(socket, id, &err);
	} else {
		wire_outcome(&(struct wire){.out = &payload}, &outcome);
		answer(socket, (struct frame){FRAME_DONE, id, buf_span(&payload)});
	}
	if (!order->scratch)
		workspace_remove_spill(workspace_path(guest, order));
	_exit(EXIT_SUCCESS);
}

/* A scratch workspace is mounted here, where it outlasts its jobs and each of them inherits it. */
static int ensure_scratch(struct server *server, const struct order *order, struct error *err)
{
	AUTO_FREE char *path = workspace_path(&server->guest, order);

	if (!order->scratch || strvec_has(&server->scratches, path))
		return 0;
	if (workspace_make(&server->guest, order, path, err) < 0)
		return -1;
	strvec_push(&server->scratches, path);
	return 0;
}

static int start_job(struct server *server, struct frame request, struct error *err)
{
	AUTO_ORDER order = {0};
	int ends[2];

	if (!wire_order(&(struct wire){.in = request.payload}, &order))
		return error_set(err, ERROR_FATAL, "cannot read the job");
	if (server->guest.is_machine)
		machine_catch_up(order.now_ns);
	if (ensure_scratch(server, &order, err) < 0)
		return -1;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, ERROR_FATAL, "cannot make a socket");
	long child = syscall(SYS_clone, JOB_NAMESPACES | SIGCHLD, 0, 0, 0, 0);

	if (child == 0)
		supervise(&server->guest, &order, request.id, ends[1]);
	close_indirect(&ends[1]);
	if (child < 0) {
		close_indirect(&ends[0]);
		return error_errno(err, ERROR_FATAL, "cannot make the job's namespaces");
	}
	*PUSH(&server->jobs) = (struct running){request.id, ends[0]};
	return 0;
}

/* True once the job is answered. That does not wait for its namespaces to be taken down, which is slow. */
static bool forward(struct running *job, int channel)
{
	bool is_open = inbox_fill(&job->answer, job->socket);
	struct frame frame;
	int found = 0;

	while ((found = inbox_next(&job->answer, &frame)) > 0 && frame.type == FRAME_PROGRESS)
		answer(channel, (struct frame){FRAME_PROGRESS, job->id, frame.payload});
	if (is_open && found == 0)
		return false;
	answer(channel,
	       found > 0 ? frame
			 : (struct frame){FRAME_FAILED, job->id, span_of("the job's supervisor died")});
	inbox_release(&job->answer);
	close(job->socket);
	return true;
}

/* The job may have been answered already. */
static void cancel_job(const struct server *server, uint32_t id)
{
	EACH(job, &server->jobs)
		if (job->id == id)
			shutdown(job->socket, SHUT_WR);
}

static int take_request(struct server *server, struct frame request, struct error *err)
{
	switch (request.type) {
	case FRAME_CONFIGURE:
		return configure(&server->guest, request, err);
	case FRAME_FILES:
		return take_files(&server->guest, request, err);
	case FRAME_FETCH:
		return give_layer(server, request, err);
	case FRAME_CANCEL:
		cancel_job(server, request.id);
		return 0;
	default:
		return start_job(server, request, err);
	}
}

static bool take_requests(struct server *server)
{
	struct frame request;
	struct error err;
	int found = 0;

	if (!inbox_fill(&server->inbox, server->guest.channel))
		return false;
	while ((found = inbox_next(&server->inbox, &request)) > 0)
		if (take_request(server, request, &err) < 0)
			answer_error(server->guest.channel, request.id, &err);
	return found == 0;
}

static bool serve(struct server *server)
{
	size_t count = server->jobs.len, kept = 0;
	AUTO_FREE struct pollfd *polled = xalloc(count + 1, sizeof(*polled));

	for (size_t i = 0; i < count; i++)
		polled[i] = (struct pollfd){server->jobs.items[i].socket, POLLIN};
	polled[count] = (struct pollfd){server->guest.channel, POLLIN};
	if (poll(polled, count + 1, -1) < 0)
		return errno == EINTR;
	for (size_t i = 0; i < count; i++)
		if (!polled[i].revents || !forward(&server->jobs.items[i], server->guest.channel))
			server->jobs.items[kept++] = server->jobs.items[i];
	server->jobs.len = kept;
	while (waitpid(-1, NULL, WNOHANG) > 0)
		continue;
	return !polled[count].revents || take_requests(server);
}

/* Under bubblewrap all is in place already. */
static int settle(struct guest *guest, char **arguments, struct error *err)
{
	if (streq(arguments[0], GUEST_IN_CONTAINER))
		return container_enter(guest, streq(arguments[1], GUEST_SPILLS), err);
	if (getpid() != 1)
		return error_set(err, ERROR_FATAL, "this program is the first process of assay's sandbox");
	guest->is_machine = file_exists(GUEST_EXPORTS);
	return guest->is_machine ? machine_boot(guest, err) : 0;
}

/* When process 1 ends, so does every other, and a microVM with them. */
int main(int count __attribute__((unused)), char **arguments)
{
	struct server server = {.guest = {.channel = GUEST_CHANNEL_FD, .relay = GUEST_RELAY_FD}};
	struct error err;

	umask(022);
	if (settle(&server.guest, arguments + 1, &err) < 0) {
		fprintf(stderr, "%s\n", err.message);
		return EXIT_FAILURE;
	}
	fcntl(server.guest.channel, F_SETFD, FD_CLOEXEC);
	fcntl(server.guest.relay, F_SETFD, FD_CLOEXEC);
	while (serve(&server))
		continue;
	return EXIT_SUCCESS;
}
