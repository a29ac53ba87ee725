#include "sandbox/guest/mounts.h"

#include "util/file.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

int mount_new(const char *type, const char *target, unsigned long flags, const char *options,
	      struct error *err)
{
	if (folder_make(target, err) < 0)
		return -1;
	if (mount(type, target, type, flags | MS_NOSUID, options) < 0)
		return error_errno(err, ERROR_FATAL, "cannot mount %s on %s", type, target);
	return 0;
}

int mount_bind(const char *source, const char *target, struct error *err)
{
	struct stat info;

	if (stat(source, &info) < 0)
		return error_errno(err, ERROR_FATAL, "cannot find %s", source);
	if (!file_exists(target) && (S_ISDIR(info.st_mode) ? folder_make(target, err)
							   : file_write(target, span_of(""), 0444, err)) < 0)
		return -1;
	if (mount(source, target, NULL, MS_BIND | MS_REC, NULL) < 0)
		return error_errno(err, ERROR_FATAL, "cannot bind %s to %s", source, target);
	return 0;
}

int mount_make_read_only(const char *target, struct error *err)
{
	/* In a user namespace a remount must repeat the restrictions that it inherited. */
	const unsigned long inherited = MS_NODEV | MS_NOEXEC;
	struct statvfs info;

	if (statvfs(target, &info) < 0 ||
	    mount(NULL, target, NULL,
		  MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | (info.f_flag & inherited), NULL) < 0)
		return error_errno(err, ERROR_FATAL, "cannot make %s read-only", target);
	return 0;
}

int mount_make_all_read_only(const char *target, struct error *err)
{
	struct mount_attr change = {.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV};

	if (mount_setattr(AT_FDCWD, target, AT_RECURSIVE, &change, sizeof(change)) < 0)
		return error_errno(err, ERROR_FATAL, "cannot make all of %s read-only", target);
	return 0;
}

int mount_enter(const char *root, const char *folder, struct error *err)
{
	if (chdir(root) < 0 || mount(".", "/", NULL, MS_MOVE, NULL) < 0 || chroot(".") < 0 ||
	    chdir(folder) < 0)
		return error_errno(err, ERROR_FATAL, "cannot enter %s", root);
	return 0;
}

/* In a namespace of its own, or every process that has the old root would lose it. */
int mount_pivot(const char *root, const char *folder, struct error *err)
{
	if (unshare(CLONE_NEWNS) < 0 || chdir(root) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 ||
	    umount2(".", MNT_DETACH) < 0 || chdir(folder) < 0)
		return error_errno(err, ERROR_FATAL, "cannot enter %s", root);
	return 0;
}

int setting_write(int folder, const char *path, const char *format, ...)
{
	AUTO_CLOSE int fd = openat(folder, path, O_WRONLY | O_CLOEXEC);
	AUTO_BUF value = {0};

	BUF_ADD_FORMATTED(&value, format);
	return fd < 0 ? -1 : fd_write_all(fd, buf_span(&value));
}
