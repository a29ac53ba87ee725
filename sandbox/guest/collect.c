#include "sandbox/guest/collect.h"

#include "sandbox/guest/workspace.h"
#include "util/file.h"

#include <fcntl.h>
#include <time.h>

/* `path` is where the command saw the file. */
typedef void visitor(struct collection *collection, int fd, const struct stat *info, const char *path);

/* Whether `path` agrees with some glob as far as that glob's first wildcard. */
static bool may_lead_to_match(const struct strvec *globs, const char *path)
{
	EACH(glob, globs) {
		AUTO_FREE char *absolute = collect_absolute(*glob);

		if (strncmp(absolute, path, MIN(strcspn(absolute, "*?[\\"), strlen(path))) == 0)
			return true;
	}
	return false;
}

/* Each name is opened from its folder's descriptor, so that no link is followed even if one appears now. */
static void walk(struct collection *collection, int folder, const char *folder_path, visitor *visit)
{
	AUTO_STRVEC names = {0};

	descriptor_list(&names, folder);
	EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", folder_path, *name);
		struct stat info;

		if (strlen(path) > COLLECT_PATH_BYTES || !may_lead_to_match(collection->globs, path) ||
		    fstatat(folder, *name, &info, AT_SYMLINK_NOFOLLOW) < 0 ||
		    !(S_ISDIR(info.st_mode) ||
		      (S_ISREG(info.st_mode) && collect_name(collection->globs, path))))
			continue;
		AUTO_CLOSE int fd = openat(folder, *name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

		if (fstat(fd, &info) < 0)
			continue;
		if (S_ISDIR(info.st_mode))
			walk(collection, fd, path, visit);
		else if (S_ISREG(info.st_mode))
			visit(collection, fd, &info, path);
	}
}

static void walk_workspace(struct collection *collection, visitor *visit)
{
	for (const struct workspace_area *area = workspace_areas; area->name; area++) {
		if (!may_lead_to_match(collection->globs, area->path))
			continue;
		AUTO_FREE char *written = workspace_written(collection->workspace, area);
		AUTO_CLOSE int folder = open(written, O_PATH | O_CLOEXEC);

		walk(collection, folder, area->path, visit);
	}
}

static void remember(struct collection *collection, int fd, const struct stat *info, const char *path)
{
	(void)fd, (void)path;
	*PUSH(&collection->earlier) = *info;
}

static int64_t nanoseconds(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

/* Time alone cannot tell, since an edit may have been made within the same tick as the start. */
static bool is_new(const struct collection *collection, const struct stat *info)
{
	if (nanoseconds(info->st_mtim) < nanoseconds(collection->start))
		return false;
	EACH(old, &collection->earlier)
		if (old->st_dev == info->st_dev && old->st_ino == info->st_ino &&
		    old->st_size == info->st_size && nanoseconds(old->st_mtim) == nanoseconds(info->st_mtim))
			return false;
	return true;
}

static void gather(struct collection *collection, int fd, const struct stat *info, const char *path)
{
	size_t room = COLLECT_BYTES - collection->bytes;
	AUTO_BUF bytes = {0};

	if (!is_new(collection, info))
		return;
	if (collection->files.len == COLLECT_FILES || (size_t)info->st_size > room ||
	    fd_read_all(&bytes, fd, path, room, &(struct error){0}) < 0) {
		collection->overflowed = true;
		return;
	}
	collection->bytes += bytes.len;
	*PUSH(&collection->files) = (struct edit){.path = xstrdup(collect_name(collection->globs, path)),
						  .after = {.exists = true, .bytes = TAKE(bytes)}};
}

struct collection collection_start(const char *workspace, const struct strvec *globs)
{
	struct collection collection = {workspace, globs};

	clock_gettime(CLOCK_REALTIME_COARSE, &collection.start);
	walk_workspace(&collection, remember);
	return collection;
}

void collection_finish(struct collection *collection)
{
	walk_workspace(collection, gather);
}
