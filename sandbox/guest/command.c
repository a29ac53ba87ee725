#include "sandbox/guest/command.h"

#include "sandbox/guest/mounts.h"
#include "sandbox/guest/renames.h"
#include "util/file.h"
#include "util/path.h"

#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/utsname.h>

/* Before Linux 6.14 the setting is the whole machine's, and must be left alone. */
static bool pid_max_is_per_namespace(void)
{
	struct utsname system;

	return uname(&system) == 0 && strverscmp(system.release, "6.14") >= 0;
}

/* The capabilities that a new user namespace grants are lost at exec, since our id in it is not 0. */
static int become_user(const struct guest *guest, int proc, struct error *err)
{
	uid_t uid = (uid_t)guest->config.uid;
	gid_t gid = (gid_t)guest->config.gid;

	if (setresgid(gid, gid, gid) < 0 || setresuid(uid, uid, uid) < 0 || prctl(PR_SET_DUMPABLE, 1) < 0 ||
	    unshare(CLONE_NEWUSER | CLONE_NEWCGROUP) < 0 ||
	    setting_write(proc, "self/setgroups", "deny") < 0 ||
	    setting_write(proc, "self/uid_map", "%d %u 1", GUEST_USER, uid) < 0 ||
	    setting_write(proc, "self/gid_map", "%d %u 1", GUEST_USER, gid) < 0 ||
	    setting_write(proc, "sys/user/max_user_namespaces", "0") < 0)
		return error_errno(err, ERROR_FATAL, "cannot make a user namespace for the command");
	return 0;
}

static int confine(const struct guest *guest, struct error *err)
{
	/* Backstops, above the limit that the supervisor enforces and explains. */
	rlim_t processes = guest->config.limits.processes * 5 / 4;
	AUTO_CLOSE int proc = open("/proc", O_PATH | O_CLOEXEC);

	/* RLIMIT_NPROC does not bind the host's root. The first 300 ids are not used a second time. */
	if (pid_max_is_per_namespace())
		setting_write(proc, "sys/kernel/pid_max", "%lu", 300 + 2 * processes);
	setting_write(proc, "self/oom_score_adj", "1000");
	setpriority(PRIO_PROCESS, 0, (int)guest->config.priority - NZERO);
	setsid();
	if ((guest->is_container ? mount_pivot : mount_enter)(JOB_ROOT, SANDBOX_REPO, err) < 0 ||
	    become_user(guest, proc, err) < 0)
		return -1;
	setrlimit(RLIMIT_NPROC, &(struct rlimit){processes, processes});
	/* Unlike 0, a limit of 1 also keeps a crash from the host's core dump handler. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
	return 0;
}

/* Room for one descriptor beside a message. */
union enclosure {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

/* Sends one byte, and with it `fd` unless that is negative. */
static void send_descriptor(int channel, int fd)
{
	union enclosure enclosure = {{CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS}};
	struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
				 .msg_iovlen = 1,
				 .msg_control = &enclosure,
				 .msg_controllen = fd < 0 ? 0 : sizeof(enclosure)};

	memcpy(CMSG_DATA(&enclosure.header), &fd, sizeof(fd));
	sendmsg(channel, &message, 0);
}

static int receive_descriptor(int channel)
{
	union enclosure enclosure = {0};
	struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
				 .msg_iovlen = 1,
				 .msg_control = &enclosure,
				 .msg_controllen = sizeof(enclosure)};
	int fd = -1;

	if (recvmsg(channel, &message, MSG_CMSG_CLOEXEC) > 0 && message.msg_controllen)
		memcpy(&fd, CMSG_DATA(&enclosure.header), sizeof(fd));
	return fd;
}

/* An earlier job in a shared workspace may have put a file in the way. Then the command will say so. */
static void make_home(void)
{
	const char *home = getenv("HOME");

	if (home && path_is_within(home, SANDBOX_HOME))
		folder_make(home, &(struct error){0});
}

/* Returns only if it fails. */
static void execute(const struct guest *guest, const struct order *order, int output, struct error *err)
{
	sigset_t none;

	if (confine(guest, err) < 0)
		return;
	AUTO_CLOSE int input = open("/dev/null", O_RDONLY | O_CLOEXEC);

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	clearenv();
	EACH(variable, &order->env)
		putenv(*variable);
	make_home();
	if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
	    dup2(output, STDERR_FILENO) >= 0)
		execl("/bin/bash", "bash", "-c", "--", buf_text(&order->command), NULL);
	error_format_errno(err, ERROR_FATAL, "cannot run /bin/bash");
}

int command_start(struct guest_command *out, const struct guest *guest, const struct order *order,
		  struct error *err)
{
	int output[2], complaint[2];
	AUTO_BUF message = {0};

	/* The command must own the pipe to open it again as /dev/stdout. */
	if (pipe2(output, O_CLOEXEC) < 0 ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, complaint) < 0 ||
	    fchown(output[1], (uid_t)guest->config.uid, (gid_t)guest->config.gid) < 0 ||
	    fcntl(output[0], F_SETFL, O_NONBLOCK) < 0)
		return error_errno(err, ERROR_FATAL, "cannot make a pipe");
	*out = (struct guest_command){fork(), output[0]};
	if (out->pid < 0)
		return error_errno(err, ERROR_FATAL, "cannot start the command");
	if (out->pid == 0) {
		/* A microVM's overlays are privileged, and move folders themselves. */
		send_descriptor(complaint[1], guest->is_machine ? -1 : renames_intercept());
		execute(guest, order, output[1], err);
		fd_write_all(complaint[1], span_of(err->message));
		_exit(EXIT_FAILURE);
	}
	/* Our own end of `output` stays open, so that it never reads as hung up. */
	close(complaint[1]);
	out->renames = receive_descriptor(complaint[0]);
	if (fd_read_all(&message, complaint[0], "the command's start", MIB, err) < 0)
		return -1;
	return message.len ? error_set(err, ERROR_FATAL, "%s", message.data) : 0;
}
