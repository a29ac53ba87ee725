#include "sandbox/guest/renames.h"

#include "sandbox/guest/workspace.h"
#include "util/processor.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TWIN ".assay-renaming"
#define FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

/* The guest's own filter has already turned away the calls of other architectures. */
int renames_intercept(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PROCESSOR_SYS_RENAME, 3, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_renameat, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_renameat2, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
	};
	struct sock_fprog program = {COUNT(rules), rules};
	unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
	/* Since Linux 5.19, a signal need not interrupt a rename that is being served. */
	long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, &program);

	return (int)(listener >= 0 ? listener
				   : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

/* Moves all that the folder holds into a new one, which then takes its place. */
static int rebuild(int parent, const char *name)
{
	AUTO_CLOSE int old = openat(parent, name, FOLDER);
	AUTO_STRVEC names = {0};
	struct stat info;

	if (fstat(old, &info) < 0 || mkdirat(parent, TWIN, 0700) < 0)
		return -1;
	AUTO_CLOSE int twin = openat(parent, TWIN, FOLDER);

	descriptor_list(&names, old);
	EACH(child, &names)
		if (renameat(old, *child, twin, *child) < 0 &&
		    (errno != EXDEV || rebuild(old, *child) < 0 || renameat(old, *child, twin, *child) < 0))
			return -1;
	fchmod(twin, info.st_mode & ALLPERMS);
	futimens(twin, (struct timespec[]){info.st_atim, info.st_mtim});
	return renameat(parent, TWIN, parent, name);
}

/* The path is the command's to choose, so nothing is done to a folder outside its own workspace. */
static bool is_in_overlay(int folder, const char *workspace)
{
	struct stat info, top;

	for (const char *const *name = STRINGS("repo", "home"); *name; name++) {
		AUTO_FREE char *path = xformat("%s/%s", workspace, *name);

		if (fstat(folder, &info) == 0 && stat(path, &top) == 0 && info.st_dev == top.st_dev)
			return true;
	}
	return false;
}

/* Once a folder has been touched, the overlay gives it just one link if part of it lies in a lower layer. */
static bool is_immovable(int parent, const char *name)
{
	struct stat info;

	return fchownat(parent, name, (uid_t)-1, (gid_t)-1, AT_SYMLINK_NOFOLLOW) == 0 &&
	       fstatat(parent, name, &info, AT_SYMLINK_NOFOLLOW) == 0 && info.st_nlink == 1;
}

/* Opens `folder` as the process would find it from its descriptor `at`. */
static int open_as(unsigned process, int at, const char *folder)
{
	AUTO_FREE char *from = *folder == '/'	? xformat("/proc/%u/root", process)
			       : at == AT_FDCWD ? xformat("/proc/%u/cwd", process)
						: xformat("/proc/%u/fd/%d", process, at);
	AUTO_CLOSE int start = open(from, O_PATH | O_CLOEXEC);
	struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
			       .resolve = RESOLVE_NO_MAGICLINKS | (*folder == '/' ? RESOLVE_IN_ROOT : 0)};

	return (int)syscall(SYS_openat2, start, folder, &how, sizeof(how));
}

static void make_movable(unsigned process, int at, uint64_t path_address, const char *workspace)
{
	AUTO_FREE char *memory_path = xformat("/proc/%u/mem", process);
	AUTO_CLOSE int memory = open(memory_path, O_RDONLY | O_CLOEXEC);
	char path[PATH_MAX + 1] = "";
	struct stat info;

	if (pread(memory, path, PATH_MAX, (off_t)path_address) <= 0)
		return;
	AUTO_FREE char *copy = xstrdup(path);
	const char *name = basename(copy);
	AUTO_CLOSE int parent = open_as(process, at, dirname(path));

	if (!streq(name, "/") && !streq(name, ".") && !streq(name, "..") &&
	    fstatat(parent, name, &info, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(info.st_mode) &&
	    is_in_overlay(parent, workspace) && is_immovable(parent, name))
		rebuild(parent, name);
}

void renames_serve(int listener, const char *workspace)
{
	struct seccomp_notif call = {0};
	const __u64 *arguments = call.data.args;

	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
		return;
	if (call.data.nr == PROCESSOR_SYS_RENAME)
		make_movable(call.pid, AT_FDCWD, arguments[0], workspace);
	else
		make_movable(call.pid, (int)arguments[0], arguments[1], workspace);
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
	      &(struct seccomp_notif_resp){.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}
