#include "sandbox/link.h"

#include "sandbox/protocol.h"
#include "sandbox/stall.h"
#include "util/file.h"
#include "util/parallel.h"
#include "util/process.h"
#include "util/text.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define LOG_LIMIT 600 /* bytes of the program's own words that explain its end */
#define EXIT_WAIT_MS 5000
#define CLIENT_EXIT_SECONDS 15
#define CLIENT_POLL_MS 5

struct waiter {
	uint32_t id;
	enum frame_type answer; /* 0 until there is one */
	struct buf payload;
	struct buf progress; /* the latest that has not been heard */
	struct waiter *next;
};

struct link {
	pthread_t thread;
	struct launch launch;
	int channel;
	pthread_mutex_t sending; /* held for the whole of a frame */
	pthread_mutex_t mutex;	 /* guards the rest */
	pthread_cond_t changed;
	struct waiter *waiters;
	uint32_t last_id;
	pid_t program;	/* 0 until it has started */
	bool is_silent; /* a call has waited in vain, so the program is being ended */
	char *lost;	/* why the guest is lost; NULL while it is not */
};

static void mark_lost(struct link *link, const char *reason)
{
	LOCKED(&link->mutex);

	if (!link->lost)
		link->lost = xstrdup(reason);
	shutdown(link->channel, SHUT_RDWR);
	pthread_cond_broadcast(&link->changed);
}

int link_abandon(struct link *link, const char *reason, struct error *err)
{
	mark_lost(link, reason);
	return error_set(err, ERROR_FATAL, "the sandbox %s", link->lost);
}

static bool deliver(struct link *link, struct frame frame)
{
	LOCKED(&link->mutex);

	bool is_answer = frame.type >= FRAME_DONE && frame.type <= FRAME_FAILED;
	bool is_progress = frame.type == FRAME_PROGRESS && frame.payload.len <= PROGRESS_LINE_BYTES;

	if (!(is_answer || is_progress) || !frame.id || frame.id > link->last_id)
		return false;
	/* There is no waiter if the call was halted. */
	for (struct waiter *waiter = link->waiters; waiter; waiter = waiter->next) {
		if (waiter->id != frame.id || waiter->answer)
			continue;
		buf_set_len(&waiter->progress, 0);
		buf_add(is_answer ? &waiter->payload : &waiter->progress, frame.payload);
		waiter->answer = is_answer ? frame.type : 0;
	}
	pthread_cond_broadcast(&link->changed);
	return true;
}

/* The first words are kept, since a kernel's last ones are only the trace of its panic. */
static bool read_log(int fd, struct buf *log)
{
	char chunk[4 * KIB];
	ssize_t got = read(fd, chunk, sizeof(chunk));

	if (got > 0)
		buf_add(log, span_head((struct span){chunk, (size_t)got}, LOG_LIMIT - log->len));
	return got > 0;
}

static void listen_to(struct link *link, int log_fd, struct buf *log)
{
	struct pollfd polled[] = {{link->channel, POLLIN}, {log_fd, POLLIN}};
	AUTO_INBOX inbox = {0};
	struct frame frame;

	for (int found = 0; found == 0;) {
		if (poll(polled, COUNT(polled), -1) < 0)
			continue;
		if (polled[1].revents && !read_log(log_fd, log))
			polled[1].fd = -1;
		if (polled[0].revents && !inbox_fill(&inbox, link->channel))
			return;
		while ((found = inbox_next(&inbox, &frame)) > 0 && deliver(link, frame))
			continue;
	}
	mark_lost(link, "sent nonsense, and was shut down");
}

/* What bubblewrap runs; or 0 if the program has no child. */
static pid_t child_of(pid_t program)
{
	AUTO_FREE char *path = xformat("/proc/%d/task/%d/children", program, program);
	AUTO_BUF children = {0};

	file_read(&children, path, KIB, &(struct error){0});
	return (pid_t)strtol(buf_text(&children), NULL, 10);
}

/* Bubblewrap ends when its child does, and is the one to reap it. False if the program has no child. */
static bool kill_child_of(pid_t program)
{
	pid_t child = child_of(program);

	return child > 0 && kill(child, SIGKILL) == 0;
}

/* The processor time of the program, or of what it runs if it is bubblewrap. Negative if it is not known. */
static double processor_seconds(pid_t program)
{
	pid_t child = program ? child_of(program) : 0;
	struct timespec used;
	clockid_t clock;

	if (!program || clock_getcpuclockid(child > 0 ? child : program, &clock) != 0 ||
	    clock_gettime(clock, &used) < 0)
		return -1;
	return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* Every process that the program started holds the log open, so its end is theirs. */
static void drain_log(int fd, struct buf *log)
{
	while (poll(&(struct pollfd){fd, POLLIN}, 1, EXIT_WAIT_MS) != 0 && read_log(fd, log))
		continue;
}

/* A client that ends well has removed its container. Any other has left that to be done. */
static void await_client(const struct launch *launch, pid_t client, int log_fd, struct buf *log)
{
	struct halt limit = {.deadline = clock_seconds() + CLIENT_EXIT_SECONDS};
	struct pollfd polled = {log_fd, POLLIN};
	siginfo_t end = {0};
	struct error ignored;

	while (waitid(P_PID, (id_t)client, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && !end.si_pid &&
	       halt_check(&limit, &ignored) == 0)
		if (poll(&polled, 1, CLIENT_POLL_MS) > 0 && !read_log(log_fd, log))
			polled.fd = -1;
	if (end.si_code == CLD_EXITED && end.si_status == 0)
		return;
	limit.deadline = clock_seconds() + CLIENT_EXIT_SECONDS;
	process_output(NULL,
		       &(struct process){strvec_strings(&launch->remover), strvec_strings(&launch->env),
					 .halt = &limit},
		       &ignored);
}

static void describe_end(struct buf *out, struct link *link, struct span log)
{
	LOCKED(&link->mutex);

	if (link->is_silent)
		buf_printf(out, "stopped answering, and was shut down%s", log.len ? "; it had said: " : "");
	else
		buf_puts(out, log.len ? "stopped: " : "stopped unexpectedly");
	text_one_line(out, log);
}

static void note_program(struct link *link, pid_t program)
{
	LOCKED(&link->mutex);

	link->program = program;
}

static void serve_until_exit(struct link *link, pid_t program, int log_fd)
{
	AUTO_BUF log = {0};
	AUTO_BUF reason = {0};

	note_program(link, program);
	listen_to(link, log_fd, &log);
	if (link->launch.is_client)
		await_client(&link->launch, program, log_fd, &log);
	else if (kill_child_of(program))
		drain_log(log_fd, &log);
	kill(program, SIGKILL);
	kill(-program, SIGKILL);
	drain_log(log_fd, &log);
	while (waitpid(program, NULL, 0) < 0 && errno == EINTR)
		continue;
	describe_end(&reason, link, span_trim(buf_span(&log)));
	mark_lost(link, buf_text(&reason));
}

static void *link_main(void *context)
{
	struct link *link = context;
	struct error err = {.message = "cannot make a pipe"};
	int log[2] = {-1, -1};
	pid_t child = pipe2(log, O_CLOEXEC) < 0 ? -1 : launch_spawn(&link->launch, log[1], &err);

	RELEASE_ALL(&link->launch.handed, close_indirect);
	close_indirect(&log[1]);
	if (child < 0) {
		AUTO_FREE char *reason = xformat("did not start: %s", err.message);

		mark_lost(link, reason);
	} else {
		serve_until_exit(link, child, log[0]);
	}
	launch_release(&link->launch);
	close_indirect(&log[0]);
	return NULL;
}

int link_open(struct link **out, struct launch *launch, int channel, struct error *err)
{
	struct link *link = xalloc(1, sizeof(*link));

	link->launch = TAKE(*launch);
	link->channel = channel;
	pthread_mutex_init(&link->sending, NULL);
	pthread_mutex_init(&link->mutex, NULL);
	pthread_cond_init(&link->changed, NULL);
	errno = pthread_create(&link->thread, NULL, link_main, link);
	if (errno) {
		error_format_errno(err, ERROR_FATAL, "cannot start a thread for the sandbox");
		launch_release(&link->launch);
		close(channel);
		free(link);
		return -1;
	}
	*out = link;
	return 0;
}

void link_release(struct link **link)
{
	if (!*link)
		return;
	mark_lost(*link, "was shut down");
	pthread_join((*link)->thread, NULL);
	close((*link)->channel);
	free((*link)->lost);
	free(TAKE(*link));
}

/* A broken channel is not reported here: the link's thread finds out why, and tells every waiter. */
static void send_frame(struct link *link, struct frame frame, const struct halt *halt)
{
	LOCKED(&link->sending);
	AUTO_BUF bytes = {0};
	struct error err;

	frame_put(&bytes, frame);
	for (struct span rest = buf_span(&bytes); rest.len;) {
		ssize_t sent = send(link->channel, rest.data, rest.len, MSG_NOSIGNAL | MSG_DONTWAIT);

		if (sent >= 0) {
			rest = span_skip(rest, (size_t)sent);
		} else if (errno != EAGAIN) {
			return;
		} else if (halt_check(halt, &err) < 0) {
			mark_lost(link, "stopped listening");
			return;
		} else {
			poll(&(struct pollfd){link->channel, POLLOUT}, 1, HALT_POLL_MS);
		}
	}
}

static void add_waiter(struct link *link, struct waiter *waiter)
{
	LOCKED(&link->mutex);

	*waiter = (struct waiter){.id = ++link->last_id, .next = link->waiters};
	link->waiters = waiter;
}

/* The caller holds the mutex. It is given up meanwhile, so that a slow listener holds up no other call. */
static void pass_progress_on(struct link *link, struct waiter *waiter, const struct listener *listener)
{
	AUTO_BUF line = TAKE(waiter->progress);

	if (!line.len || !listener)
		return;
	pthread_mutex_unlock(&link->mutex);
	listener->hear(listener->context, buf_span(&line));
	pthread_mutex_lock(&link->mutex);
}

/* Returns true if it stopped waiting only because `cancel` has halted. */
static bool await_answer(struct link *link, struct waiter *waiter, const struct link_request *call,
			 const struct halt *halt, const struct halt *cancel)
{
	LOCKED(&link->mutex);
	struct stall stall = {.patience = call->patience};
	struct error err;

	while (!waiter->answer && !link->lost && halt_check(halt, &err) == 0) {
		if (halt_check(cancel, &err) < 0)
			return true;
		condition_wait(&link->changed, &link->mutex);
		pass_progress_on(link, waiter, call->listener);
		if (call->patience > 0 &&
		    stall_observe(&stall, clock_seconds(), processor_seconds(link->program)))
			break;
	}
	return false;
}

static void remove_waiter(struct link *link, struct waiter *waiter)
{
	LOCKED(&link->mutex);
	struct waiter **place = &link->waiters;

	buf_release(&waiter->progress);
	while (*place != waiter)
		place = &(*place)->next;
	*place = waiter->next;
}

/* Closing the channel makes the link's thread end the program, read its last words, and give the reason. */
static int give_up_waiting(struct link *link, struct error *err)
{
	LOCKED(&link->mutex);

	link->is_silent = true;
	shutdown(link->channel, SHUT_RDWR);
	while (!link->lost)
		pthread_cond_wait(&link->changed, &link->mutex);
	return error_set(err, ERROR_FATAL, "the sandbox %s", link->lost);
}

int link_call(struct link *link, const struct link_request *call, struct buf *reply, struct error *err)
{
	struct halt time_limit = {.deadline = clock_seconds() + call->seconds, .parent = call->halt};
	struct waiter waiter;
	AUTO_BUF complaint = {0};

	add_waiter(link, &waiter);
	send_frame(link, (struct frame){call->type, waiter.id, call->payload}, &time_limit);
	if (await_answer(link, &waiter, call, &time_limit, call->cancel)) {
		send_frame(link, (struct frame){FRAME_CANCEL, waiter.id, span_of("")}, &time_limit);
		await_answer(link, &waiter, call, &time_limit, NULL);
	}
	remove_waiter(link, &waiter);
	AUTO_BUF payload = waiter.payload;

	if (waiter.answer == FRAME_DONE) {
		*reply = TAKE(payload);
		return 0;
	}
	if (halt_check(call->halt, err) < 0)
		return -1;
	if (!waiter.answer)
		return give_up_waiting(link, err);
	text_one_line(&complaint, span_head(buf_span(&payload), LOG_LIMIT));
	if (waiter.answer == FRAME_REFUSED)
		return error_set(err, ERROR_INPUT, "%s", buf_text(&complaint));
	return error_set(err, ERROR_FATAL, "the sandbox failed: %s", buf_text(&complaint));
}
