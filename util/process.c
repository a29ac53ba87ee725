#include "util/process.h"

#include "util/file.h"

#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define DEFAULT_LIMIT (256 * MIB)

void process_result_release(struct process_result *result)
{
	buf_release(&result->out);
	buf_release(&result->errors);
}

/* Returns 0 or an errno value. */
static int spawn(pid_t *child, const struct process *process, const int streams[3])
{
	const char *name = process->argv[0];
	AUTO_FREE char *program = strchr(name, '/') ? xstrdup(name) : process_find(name);
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t all, none;

	if (!program)
		return ENOENT;
	sigfillset(&all);
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	for (int fd = 0; fd < 3; fd++)
		posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
	if (process->folder)
		posix_spawn_file_actions_addchdir_np(&actions, process->folder);
	int problem = posix_spawn(child, program, &actions, &attributes, (char *const *)process->argv,
				  process->env ? (char *const *)process->env : environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return problem;
}

static int collect(struct process_result *result, const struct process *process, int out, int errors,
		   struct error *err)
{
	struct pollfd pipes[] = {{.fd = out, .events = POLLIN}, {.fd = errors, .events = POLLIN}};
	struct buf *sinks[] = {&result->out, &result->errors};
	size_t limit = process->output_limit ? process->output_limit : DEFAULT_LIMIT;

	while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
		if (halt_check(process->halt, err) < 0)
			return -1;
		if (poll(pipes, COUNT(pipes), HALT_POLL_MS) <= 0)
			continue;
		for (size_t i = 0; i < COUNT(pipes); i++) {
			if (!pipes[i].revents)
				continue;
			ssize_t got = read(pipes[i].fd, buf_reserve(sinks[i], 16 * KIB), 16 * KIB);

			if (got > 0)
				buf_set_len(sinks[i], sinks[i]->len + (size_t)got);
			else if (got == 0 || errno != EINTR)
				pipes[i].fd = -1;
			if (sinks[i]->len > limit)
				return error_set(err, ERROR_FATAL, "%s printed more than %zu KiB",
						 process->argv[0], limit / KIB);
		}
	}
	return 0;
}

/* A child may close its output and still run on, so the halt holds here too. It is left for waitpid. */
static int await_exit(pid_t child, const struct halt *halt, struct error *err)
{
	for (useconds_t pause = 50; halt; pause = MIN(pause * 2, HALT_POLL_MS * 1000)) {
		siginfo_t info = {0};

		if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid)
			break;
		if (halt_check(halt, err) < 0)
			return -1;
		usleep(pause);
	}
	return 0;
}

int process_run(struct process_result *result, const struct process *process, struct error *err)
{
	/* The input waits in a memory file, so that neither side can block on the other. */
	AUTO_CLOSE int input = memfd_create("input", MFD_CLOEXEC);
	AUTO(close_pair) int out[2] = {-1, -1};
	AUTO(close_pair) int errors[2] = {-1, -1};
	pid_t child = 0;
	int status = 0;

	if (input < 0 || fd_write_all(input, process->input) < 0 || lseek(input, 0, SEEK_SET) < 0 ||
	    pipe2(out, O_CLOEXEC) < 0 || pipe2(errors, O_CLOEXEC) < 0 ||
	    (errno = spawn(&child, process, (int[]){input, out[1], errors[1]})) != 0)
		return error_errno(err, ERROR_FATAL, "cannot run %s", process->argv[0]);
	close_indirect(&out[1]);
	close_indirect(&errors[1]);
	int collected = collect(result, process, out[0], errors[0], err);

	if (collected == 0)
		collected = await_exit(child, process->halt, err);
	if (collected < 0)
		kill(child, SIGKILL);
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return collected;
}

int process_output(struct buf *out, const struct process *process, struct error *err)
{
	AUTO_PROCESS_RESULT result = {0};

	if (process_run(&result, process, err) < 0)
		return -1;
	if (result.status)
		return error_set(err, ERROR_FATAL, "%s exited with status %d: %.*s", process->argv[0],
				 result.status,
				 SPAN_ARGS(span_head(span_trim(buf_span(&result.errors)), 1000)));
	if (out)
		buf_add(out, buf_span(&result.out));
	return 0;
}

char *process_find(const char *name)
{
	const char *path = getenv("PATH");
	AUTO_FREE char *folders = xformat("%s:/usr/sbin:/sbin", path ? path : "/usr/bin:/bin");

	for (struct span rest = span_of(folders), folder; span_next(&rest, ':', &folder);) {
		AUTO_FREE char *program = xformat("%.*s/%s", SPAN_ARGS(folder), name);
		struct stat info;

		/* A relative folder would let the repository under review supply the program. */
		if (span_starts(folder, "/") && stat(program, &info) == 0 && S_ISREG(info.st_mode) &&
		    access(program, X_OK) == 0)
			return TAKE(program);
	}
	return NULL;
}
