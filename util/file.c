#include "util/file.h"

#include "util/path.h"

#include <dirent.h>
#include <sys/file.h>

int fd_read_all(struct buf *out, int fd, const char *name, size_t limit, struct error *err)
{
	for (size_t total = 0; total <= limit;) {
		ssize_t got = read(fd, buf_reserve(out, 64 * KIB), 64 * KIB);

		if (got == 0)
			return 0;
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return error_errno(err, ERROR_INPUT, "cannot read %s", name);
		buf_set_len(out, out->len + (size_t)got);
		total += (size_t)got;
	}
	return error_set(err, ERROR_INPUT, "%s is larger than the limit of %zu KiB", name, limit / KIB);
}

int file_read(struct buf *out, const char *path, size_t limit, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_errno(err, ERROR_INPUT, "cannot read %s", path);
	return fd_read_all(out, fd, path, limit, err);
}

int fd_write_all(int fd, struct span bytes)
{
	while (bytes.len) {
		ssize_t written = write(fd, bytes.data, bytes.len);

		if (written < 0 && errno != EINTR)
			return -1;
		bytes = span_skip(bytes, written < 0 ? 0 : (size_t)written);
	}
	return 0;
}

static int make_parent(const char *path, struct error *err)
{
	AUTO_FREE char *parent = span_dup(path_folder(path));

	return *parent ? folder_make(parent, err) : 0;
}

int file_write(const char *path, struct span bytes, mode_t mode, struct error *err)
{
	if (make_parent(path, err) < 0)
		return -1;
	AUTO_FREE char *draft = xformat("%.*s.draft-XXXXXX", (int)(path_name(path) - path), path);
	AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);

	if (fd >= 0 && fd_write_all(fd, bytes) == 0 && fchmod(fd, mode) == 0 && rename(draft, path) == 0)
		return 0;
	error_format_errno(err, ERROR_FATAL, "cannot write %s", path);
	if (fd >= 0)
		unlink(draft);
	return -1;
}

void close_pair(int (*pair)[2])
{
	close_indirect(&(*pair)[0]);
	close_indirect(&(*pair)[1]);
}

bool file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

int file_lock(const char *path, struct error *err)
{
	if (make_parent(path, err) < 0)
		return -1;
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);

	while (fd >= 0 && flock(fd, LOCK_EX) < 0)
		if (errno != EINTR)
			close_indirect(&fd);
	return fd >= 0 ? fd : error_errno(err, ERROR_FATAL, "cannot lock %s", path);
}

int folder_make(const char *path, struct error *err)
{
	if (mkdir(path, 0777) == 0 || errno == EEXIST)
		return 0;
	if (errno == ENOENT) {
		if (make_parent(path, err) < 0)
			return -1;
		if (mkdir(path, 0777) == 0 || errno == EEXIST)
			return 0;
	}
	return error_errno(err, ERROR_FATAL, "cannot make the folder %s", path);
}

static void list_stream(struct strvec *out, DIR *folder)
{
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			strvec_push(out, entry->d_name);
}

void folder_list(struct strvec *out, const char *path)
{
	DIR *folder = opendir(path);

	if (!folder)
		return;
	list_stream(out, folder);
	closedir(folder);
	strvec_sort(out);
}

static void remove_at(int parent, const char *name)
{
	if (unlinkat(parent, name, 0) == 0 || errno != EISDIR)
		return;
	if (fchmodat(parent, name, 0700, 0) < 0)
		return;
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	AUTO_STRVEC names = {0};

	if (!folder) {
		close_indirect(&fd);
		return;
	}
	list_stream(&names, folder);
	EACH(child, &names)
		remove_at(fd, *child);
	closedir(folder);
	unlinkat(parent, name, AT_REMOVEDIR);
}

void folder_remove(const char *path)
{
	remove_at(AT_FDCWD, path);
}
