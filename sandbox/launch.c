#include "sandbox/launch.h"

#include "util/file.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define FIRST_HANDED 3
#define CANNOT_RUN 127

void launch_release(struct launch *launch)
{
	strvec_release(&launch->argv);
	strvec_release(&launch->env);
	strvec_release(&launch->remover);
	RELEASE_ALL(&launch->handed, close_indirect);
	*launch = (struct launch){0};
}

int launch_hand(struct launch *launch, int fd)
{
	*PUSH(&launch->handed) = fd;
	return FIRST_HANDED + (int)launch->handed.len - 1;
}

int launch_hand_bytes(struct launch *launch, struct span bytes)
{
	int fd = memfd_create("assay", MFD_CLOEXEC);

	if (fd >= 0 && (fd_write_all(fd, bytes) < 0 || lseek(fd, 0, SEEK_SET) < 0))
		close_indirect(&fd);
	return launch_hand(launch, fd);
}

/* Makes `fds` the descriptors from 0 on, and the only ones. Each first moves clear of the others' places. */
static bool renumber_fds(int *fds, int count)
{
	for (int i = 0; i < count; i++)
		fds[i] = fcntl(fds[i], F_DUPFD, count);
	for (int i = 0; i < count; i++)
		if (dup2(fds[i], i) < 0)
			return false;
	closefrom(count);
	return true;
}

/* Other threads' locks may be held for ever here, so this makes nothing but system calls. */
static _Noreturn void exec_program(const struct launch *launch, int *fds, int count, pid_t parent)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (launch->urgent)
		setpriority(PRIO_PROCESS, 0, -NZERO);
	if (setsid() >= 0 && prctl(PR_SET_PDEATHSIG, launch->is_client ? 0 : SIGKILL) == 0 &&
	    getppid() == parent && chdir("/") == 0 && renumber_fds(fds, count))
		execve(launch->argv.items[0], launch->argv.items,
		       (char *const *)strvec_strings(&launch->env));
	_exit(CANNOT_RUN);
}

pid_t launch_spawn(const struct launch *launch, int log, struct error *err)
{
	AUTO_FREE int *fds = xalloc(FIRST_HANDED + launch->handed.len, sizeof(*fds));
	AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	pid_t parent = getpid();
	int count = 0;

	fds[count++] = launch->is_client ? launch->handed.items[0] : nothing;
	fds[count++] = launch->is_client ? launch->handed.items[0] : log;
	fds[count++] = log;
	for (size_t i = launch->is_client; i < launch->handed.len; i++)
		fds[count++] = launch->handed.items[i];
	for (int i = 0; i < count; i++)
		if (fds[i] < 0)
			return error_set(err, ERROR_FATAL, "cannot open the files that %s needs",
					 launch->argv.items[0]);
	pid_t child = fork();

	if (child == 0)
		exec_program(launch, fds, count, parent);
	return child < 0 ? error_errno(err, ERROR_FATAL, "cannot start %s", launch->argv.items[0]) : child;
}
