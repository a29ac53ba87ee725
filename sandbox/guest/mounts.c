#include "sandbox/guest/mounts.h"

#include "util/file.h"

#include <sys/mount.h>
#include <sys/statvfs.h>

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

int setting_write(int folder, const char *path, const char *format, ...)
{
	AUTO_CLOSE int fd = openat(folder, path, O_WRONLY | O_CLOEXEC);
	AUTO_BUF value = {0};

	BUF_ADD_FORMATTED(&value, format);
	return fd < 0 ? -1 : fd_write_all(fd, buf_span(&value));
}
