#include "util/worker.h"

#include "util/file.h"
#include "util/parallel.h"

#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define PROGRAM_NAME "assay"
#define INPUT_LIMIT (1024 * MIB)

/* Where the worker finds these. */
#define LIFELINE_FD STDIN_FILENO
#define INPUT_FD 3

/* There is one process to end, so there is one of these. */
static struct {
	pthread_mutex_t mutex;
	const struct halt *interruption;
	ARRAY(struct worker) let_go;
} workers = {PTHREAD_MUTEX_INITIALIZER};

void workers_begin(const struct halt *interruption)
{
	workers.interruption = interruption;
}

/* A worker takes the end of its lifeline for the order to stop, unless a byte came first. */
static void leave_running(struct worker *worker)
{
	send(worker->lifeline, "", 1, MSG_NOSIGNAL);
	close(worker->lifeline);
}

void workers_end(void)
{
	if (workers.interruption->requested)
		RELEASE_ALL(&workers.let_go, worker_release);
	else
		RELEASE_ALL(&workers.let_go, leave_running);
}

/* Returns 0 or an errno value. */
static int spawn(pid_t *pid, const char *name, int lifeline, int output, int input)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, lifeline, LIFELINE_FD);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, input, INPUT_FD);
	posix_spawn_file_actions_addclosefrom_np(&actions, INPUT_FD + 1);
	int problem = posix_spawn(pid, "/proc/self/exe", &actions, &attributes,
				  (char *const *)STRINGS(PROGRAM_NAME, name), environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return problem;
}

int worker_start(struct worker *out, const char *name, struct span input, struct error *err)
{
	AUTO_CLOSE int memory = memfd_create("input", MFD_CLOEXEC);
	AUTO(close_pair) int lifeline[2] = {-1, -1};
	AUTO(close_pair) int output[2] = {-1, -1};
	pid_t pid = 0;

	/* A program that knows nothing of workers would start from the top, and come here again. */
	if (!workers.interruption)
		return error_set(err, ERROR_FATAL, "this program cannot start workers: call workers_begin");
	if (memory < 0 || fd_write_all(memory, input) < 0 || lseek(memory, 0, SEEK_SET) < 0 ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) < 0 ||
	    pipe2(output, O_CLOEXEC) < 0 || (errno = spawn(&pid, name, lifeline[1], output[1], memory)) != 0)
		return error_errno(err, ERROR_FATAL, "cannot start a second process of " PROGRAM_NAME);
	*out = (struct worker){pid, output[0], lifeline[0]};
	output[0] = lifeline[0] = -1;
	return 0;
}

int worker_stop(struct worker *worker)
{
	int status = 0;

	close_indirect(&worker->output);
	close_indirect(&worker->lifeline);
	while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	*worker = (struct worker){0};
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void worker_release(struct worker *worker)
{
	if (worker->pid)
		worker_stop(worker);
}

/* A server may let many go in its life, and each would otherwise stay a zombie. */
static void forget_ended(void)
{
	size_t kept = 0;

	EACH(worker, &workers.let_go) {
		if (waitpid(worker->pid, NULL, WNOHANG) == 0)
			workers.let_go.items[kept++] = *worker;
		else
			close(worker->lifeline);
	}
	workers.let_go.len = kept;
}

bool worker_let_go(struct worker *worker)
{
	LOCKED(&workers.mutex);

	if (workers.interruption->requested)
		return false;
	forget_ended();
	close_indirect(&worker->output);
	*PUSH(&workers.let_go) = TAKE(*worker);
	return true;
}

static void *watch_lifeline(void *context)
{
	struct halt *stop = context;
	ssize_t got = 0;

	while ((got = read(LIFELINE_FD, &(char){0}, 1)) < 0 && errno == EINTR)
		continue;
	if (got <= 0)
		stop->requested = true;
	return NULL;
}

int worker_enter(struct buf *input, struct halt *stop, struct error *err)
{
	AUTO_CLOSE int memory = INPUT_FD;
	pthread_t watcher;

	/* The kernel has named the process "exe", after the path that started it. */
	prctl(PR_SET_NAME, PROGRAM_NAME);
	if (fd_read_all(input, memory, "the worker's input", INPUT_LIMIT, err) < 0)
		return -1;
	errno = pthread_create(&watcher, NULL, watch_lifeline, stop);
	if (errno)
		return error_errno(err, ERROR_FATAL, "cannot start a thread");
	pthread_detach(watcher);
	return 0;
}
