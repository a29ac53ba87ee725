#include "sandbox/guest/container.h"

#include "sandbox/duplex.h"
#include "sandbox/guest/mounts.h"
#include "util/file.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/socket.h>

#define NEW_ROOT CONTAINER_SCRATCH "/root"

static int make_namespaces(struct error *err)
{
	uid_t uid = geteuid();
	gid_t gid = getegid();

	if (unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID) < 0 ||
	    setting_write(AT_FDCWD, "/proc/self/setgroups", "deny") < 0 ||
	    setting_write(AT_FDCWD, "/proc/self/uid_map", "0 %u 1", uid) < 0 ||
	    setting_write(AT_FDCWD, "/proc/self/gid_map", "0 %u 1", gid) < 0)
		return error_errno(err, ERROR_FATAL, "cannot make a user namespace");
	return 0;
}

static int make_root(bool spills, struct error *err)
{
	if (mount_new("tmpfs", NEW_ROOT, 0, "mode=755,size=100%", err) < 0 ||
	    mount_bind("/", NEW_ROOT GUEST_IMAGE, err) < 0 || mount_bind("/dev", NEW_ROOT "/dev", err) < 0 ||
	    mount_new("proc", NEW_ROOT "/proc", MS_NODEV | MS_NOEXEC, NULL, err) < 0 ||
	    (spills && mount_bind("/tmp", NEW_ROOT GUEST_SPILL, err) < 0) ||
	    folder_make(NEW_ROOT GUEST_DRAFT, err) < 0)
		return -1;
	return mount_pivot(NEW_ROOT, "/", err);
}

static int needs_namespaces(struct error *err)
{
	return error_set(
		err, ERROR_FATAL,
		"%s; the engine's machine must let an unprivileged user make user namespaces and mount in them",
		err->message);
}

int container_enter(struct guest *guest, bool spills, struct error *err)
{
	int channel[2], relay[2];

	if (make_namespaces(err) < 0)
		return needs_namespaces(err);
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, channel) < 0 ||
	    socketpair(AF_UNIX, SOCK_STREAM, 0, relay) < 0)
		return error_errno(err, ERROR_FATAL, "cannot make a socket");
	pid_t child = fork();

	if (child < 0)
		return error_errno(err, ERROR_FATAL, "cannot start the guest");
	close(channel[!child]);
	close(relay[!child]);
	if (child) {
		duplex_run(&(struct duplex_end){STDIN_FILENO,
						STDOUT_FILENO,
						{channel[1], relay[1]},
						.patience = DUPLEX_SILENCE_SECONDS});
		_exit(EXIT_SUCCESS);
	}
	guest->is_container = true;
	guest->channel = channel[0];
	guest->relay = relay[0];
	/* Nothing but the duplex may have the stream. */
	dup2(STDERR_FILENO, STDIN_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	if (spills && access("/tmp", W_OK) < 0)
		return error_errno(err, ERROR_FATAL, "cannot write to the image's /tmp");
	return make_root(spills, err) < 0 ? needs_namespaces(err) : 0;
}
