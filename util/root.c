#include "util/root.h"

#include <dirent.h>
#include <glob.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#define ATTEMPTS 100

/* The functions that glob calls take no context. */
static _Thread_local const char *globbed_root;

/* The kernel gives up on a ".." if anything on the machine is renamed or mounted meanwhile. */
static int open_inside(const char *root, const char *path, int flags)
{
	if (!root)
		return open(path, flags | O_CLOEXEC);
	AUTO_CLOSE int top = open(root, O_PATH | O_CLOEXEC);
	struct open_how how = {.flags = (unsigned)flags | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
	long fd = -1;

	for (int attempt = 0; attempt < ATTEMPTS; attempt++)
		if ((fd = syscall(SYS_openat2, top, path, &how, sizeof(how))) >= 0 || errno != EAGAIN)
			break;
	return (int)fd;
}

static char *path_of(int fd)
{
	AUTO_FREE char *link = xformat("/proc/self/fd/%d", fd);
	char path[PATH_MAX] = "";

	return readlink(link, path, sizeof(path) - 1) < 0 ? NULL : xstrdup(path);
}

char *root_resolve(const char *root, const char *path)
{
	if (!root)
		return realpath(path, NULL);
	AUTO_CLOSE int top = open(root, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int file = open_inside(root, path, O_PATH);

	if (file < 0)
		return NULL;
	AUTO_FREE char *start = path_of(top);
	AUTO_FREE char *whole = path_of(file);

	if (!start || !whole || !starts_with(whole, start))
		return NULL;
	return xstrdup(streq(whole, start) ? "/" : whole + strlen(start));
}

int root_stat(const char *root, const char *path, struct stat *out)
{
	AUTO_CLOSE int fd = open_inside(root, path, O_PATH);

	return fd < 0 ? -1 : fstat(fd, out);
}

int root_open(const char *root, const char *path)
{
	return open_inside(root, path, O_RDONLY);
}

static void *open_folder(const char *path)
{
	int fd = open_inside(globbed_root, path, O_RDONLY | O_DIRECTORY);

	return fd < 0 ? NULL : fdopendir(fd);
}

static struct dirent *read_folder(void *folder)
{
	return readdir(folder);
}

static void close_folder(void *folder)
{
	closedir(folder);
}

static int stat_match(const char *path, struct stat *out)
{
	return root_stat(globbed_root, path, out);
}

void root_glob(struct strvec *out, const char *root, const char *pattern)
{
	AUTO(globfree)
	glob_t found = {.gl_opendir = open_folder,
			.gl_readdir = read_folder,
			.gl_closedir = close_folder,
			.gl_stat = stat_match,
			.gl_lstat = stat_match};

	globbed_root = root;
	if (glob(pattern, GLOB_BRACE | GLOB_ALTDIRFUNC, NULL, &found) == 0)
		strvec_push_all(out, (const char *const *)found.gl_pathv);
}
