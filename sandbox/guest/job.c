#include "sandbox/guest/job.h"

#include "sandbox/frame.h"
#include "sandbox/guest/builds.h"
#include "sandbox/guest/capture.h"
#include "sandbox/guest/collect.h"
#include "sandbox/guest/command.h"
#include "sandbox/guest/network.h"
#include "sandbox/guest/placeholders.h"
#include "sandbox/guest/renames.h"
#include "sandbox/guest/root.h"
#include "sandbox/guest/save.h"
#include "sandbox/guest/usage.h"
#include "sandbox/guest/watch.h"
#include "sandbox/guest/workspace.h"
#include "sandbox/relay.h"
#include "util/file.h"

#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#define FLOOD (128 * MIB)
#define KILLED (128 + SIGKILL)

/*
 * Checking the limits takes at most about a thirtieth of a processor, within these bounds on the time between
 * two checks.
 */
#define CHECK_SHARE 30
#define CHECK_SOONEST 0.025
#define CHECK_LATEST 1.0

/* Bytes a second. Free space is checked again before a command could use it up at this rate. */
#define FASTEST_WRITING 4e9

#define PROGRESS_SECONDS 0.25

struct job {
	const struct guest *guest;
	const struct order *order;
	const char *workspace;
	struct guest_command command;
	struct capture capture;
	struct watch watch;
	struct placeholder_watch placeholders;
	struct network network;
	int children; /* readable when one has ended */
	double deadline, next_check, next_room_check;
	char *stopped_because;
	bool was_full;
	size_t spilled; /* at the last check */
	int answers;
	double next_progress; /* infinite unless this is a set-up */
	size_t told;	      /* how much had been printed at the last FRAME_PROGRESS */
};

/* Listens before the command starts, and relays from a process of its own. */
static int start_relay(const struct guest *guest, const struct order *order, struct error *err)
{
	struct relay_end end = {.channel = guest->relay};

	EACH(text, &order->ports) {
		uint16_t port = (uint16_t)strtoul(*text, NULL, 10);
		struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
		int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

		if (bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0)
			return error_errno(err, ERROR_FATAL, "cannot listen on port %s", *text);
		*PUSH(&end.listeners) = (struct relay_listener){fd, port};
	}
	pid_t child = fork();

	if (child == 0) {
		relay_run(&end);
		_exit(EXIT_SUCCESS);
	}
	EACH(listener, &end.listeners)
		close(listener->fd);
	return child < 0 ? error_errno(err, ERROR_FATAL, "cannot start the relay") : 0;
}

/* Reaps whatever has ended, orphans included. True once that is the command. */
static bool reap(struct job *job, struct outcome *out)
{
	struct signalfd_siginfo ignored;
	int status = 0;

	while (read(job->children, &ignored, sizeof(ignored)) > 0)
		continue;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0;)
		if (pid == job->command.pid) {
			out->status =
				(size_t)(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
			return true;
		}
	return false;
}

/* A scratch workspace that is over the limit must still let a job clear it out. */
static bool outgrows_disk(struct job *job)
{
	size_t before = job->spilled;

	job->spilled = workspace_spilled(job->workspace);
	return job->spilled > MAX(before, job->guest->config.limits.disk);
}

static void check_room(struct job *job, double now)
{
	size_t room = workspace_room(job->workspace);

	job->was_full |= !room;
	job->next_room_check =
		job->was_full ? job->deadline : now + MIN((double)room / FASTEST_WRITING, CHECK_SOONEST);
}

static void enforce_limits(struct job *job, struct outcome *out)
{
	double now = clock_seconds();

	if (now >= job->next_room_check)
		check_room(job, now);
	if (now >= job->deadline) {
		out->timed_out = true;
		job->stopped_because =
			xformat("it ran for more than %g s", (double)job->order->timeout_ms / 1e3);
	} else if (job->capture.total > FLOOD) {
		job->stopped_because = xformat("it printed more than %zu MiB", FLOOD / MIB);
	} else if (now >= job->next_check) {
		job->stopped_because = usage_over_limit(&job->guest->config.limits);
		if (!job->stopped_because && outgrows_disk(job)) {
			job->stopped_because = xstrdup("it filled the workspace's disk");
			out->denials |= DENIED_DISK;
		}
		double pause = (clock_seconds() - now) * CHECK_SHARE;

		job->next_check = now + MIN(MAX(pause, CHECK_SOONEST), CHECK_LATEST);
	}
}

static void send_progress(const struct job *job, struct span line)
{
	AUTO_BUF bytes = {0};

	frame_put(&bytes, (struct frame){FRAME_PROGRESS, 0, line});
	fd_write_all(job->answers, buf_span(&bytes));
}

static void tell_progress(struct job *job)
{
	double now = clock_seconds();

	if (now < job->next_progress || job->told == job->capture.total)
		return;
	struct span line = capture_last_line(&job->capture);

	job->next_progress = now + PROGRESS_SECONDS;
	job->told = job->capture.total;
	if (line.len && line.len <= PROGRESS_LINE_BYTES)
		send_progress(job, line);
}

static void wait_for_command(struct job *job, struct outcome *out)
{
	enum {
		OUTPUT,
		CHILDREN,
		RENAMES,
		WATCH,
		PLACEHOLDERS,
		CANCEL,
		NETWORK
	};
	struct pollfd polled[NETWORK + NETWORK_SOCKETS] = {
		[OUTPUT] = {job->command.output, POLLIN},
		[CHILDREN] = {job->children, POLLIN},
		[RENAMES] = {job->command.renames, POLLIN},
		[WATCH] = {job->watch.events, POLLIN},
		[PLACEHOLDERS] = {job->placeholders.events, POLLIN},
		[CANCEL] = {job->answers, POLLIN},
	};

	for (size_t i = 0; i < NETWORK_SOCKETS; i++)
		polled[NETWORK + i] = (struct pollfd){job->network.sockets[i], POLLIN};
	out->status = KILLED;
	while (!job->stopped_because) {
		double wait =
			MIN(job->deadline, MIN(job->next_check, job->next_room_check)) - clock_seconds();

		poll(polled, COUNT(polled), (int)ceil(MAX(wait, 0) * 1e3));
		if (polled[OUTPUT].revents)
			capture_read(&job->capture, job->command.output);
		if (polled[RENAMES].revents & POLLIN)
			renames_serve(job->command.renames, job->workspace);
		if (polled[WATCH].revents)
			watch_read(&job->watch);
		if (polled[PLACEHOLDERS].revents)
			placeholders_read(&job->placeholders);
		for (size_t i = NETWORK; i < COUNT(polled); i++)
			if (polled[i].revents)
				network_read(&job->network);
		if (polled[CHILDREN].revents && reap(job, out))
			break;
		if (polled[CANCEL].revents)
			job->stopped_because = xstrdup("it was cancelled");
		else
			enforce_limits(job, out);
		tell_progress(job);
	}
	kill(-1, SIGKILL);
	while (waitpid(-1, NULL, __WALL) > 0)
		continue;
	while (capture_read(&job->capture, job->command.output))
		continue;
}

static void add_note(struct outcome *out, const char *lead, const char *text)
{
	buf_end_line(&out->output);
	buf_printf(&out->output, "[assay: %s%s]\n", lead, text);
}

static unsigned find_denials(struct job *job)
{
	check_room(job, clock_seconds());
	placeholders_read(&job->placeholders);
	return network_denials(&job->network) | (job->was_full ? DENIED_DISK : 0) |
	       (job->placeholders.opened ? DENIED_CONTENT : 0);
}

static int run(struct job *job, struct outcome *out, struct error *err)
{
	struct collection collection = collection_start(job->workspace, &job->order->collect);
	size_t memory_kills = usage_memory_kills();
	double start = clock_seconds();
	sigset_t child_ended;

	sigemptyset(&child_ended);
	sigaddset(&child_ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_ended, NULL);
	job->children = signalfd(-1, &child_ended, SFD_NONBLOCK | SFD_CLOEXEC);
	if (job->children < 0)
		return error_errno(err, ERROR_FATAL, "cannot wait for the command");
	job->spilled = workspace_spilled(job->workspace);
	job->watch = watch_start(job->workspace, &job->order->watched);
	job->placeholders = placeholders_watch(job->workspace, &job->order->placeholders);
	job->network = network_start();
	job->deadline = start + (double)job->order->timeout_ms / 1e3;
	job->next_check = start + CHECK_SOONEST;
	if (command_start(&job->command, job->guest, job->order, err) < 0)
		return -1;
	if (job->guest->config.layer_use == LAYER_BUILD)
		send_progress(job, span_of("starting"));
	wait_for_command(job, out);
	out->elapsed_us = (size_t)((clock_seconds() - start) * 1e6);
	out->touched = watch_first_touched(&job->watch);
	out->denials |= find_denials(job);
	collection_finish(&collection);
	out->files = collection.files;
	capture_finish(&job->capture, &out->output);
	if (collection.overflowed)
		add_note(out, "", "the command's reports were too many or too large, and some were not read");
	if (job->was_full)
		add_note(out, "", "the command filled the workspace's disk");
	if (job->stopped_because)
		add_note(out, "the command was stopped: ", job->stopped_because);
	else if (out->status && usage_memory_kills() > memory_kills)
		add_note(out, "", "the machine ran out of memory while the command ran");
	return 0;
}

static int run_build(struct job *job, struct outcome *out, struct error *err)
{
	builds_discard(&job->order->old_builds);
	bool has_begun = build_begin(job->order, job->workspace) == 0;
	int status = run(job, out, err);

	if (has_begun && status == 0 && !out->status && !out->denials)
		out->build_size = build_finish(job->guest, job->order, job->workspace);
	if (!out->build_size)
		build_abandon(job->order);
	return status;
}

int job_supervise(struct outcome *out, const struct guest *guest, const struct order *order, int answers,
		  struct error *err)
{
	AUTO_FREE char *workspace = workspace_path(guest, order);
	bool is_setup = guest->config.layer_use == LAYER_BUILD;
	struct job job = {guest,
			  order,
			  workspace,
			  .capture.limit = order->output_limit,
			  .answers = answers,
			  .next_progress = is_setup ? 0 : INFINITY};

	if ((!order->scratch && workspace_make(guest, order, workspace, err) < 0) ||
	    workspace_edit(guest, order, workspace, err) < 0 || root_complete(guest, workspace, err) < 0 ||
	    (is_setup && start_relay(guest, order, err) < 0) ||
	    (*order->build ? run_build(&job, out, err) : run(&job, out, err)) < 0)
		return -1;
	return is_setup && !out->status ? save_layer(guest, order, workspace, err) : 0;
}
