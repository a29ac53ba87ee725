#include "sandbox/guest/watch.h"

#include "sandbox/guest/workspace.h"

#include <sys/inotify.h>

static struct stat stamp(const char *path)
{
	struct stat info;

	return lstat(path, &info) == 0 ? info : (struct stat){0};
}

/* A file's own stamp shows every write to it, but not that another file stood in its place for a while. */
static void watch_names(struct watch *watch, const char *folder, const char *path)
{
	for (struct span rest = span_of(path), name; span_next(&rest, '/', &name);) {
		AUTO_FREE char *parent = xformat("%s/%.*s", folder, (int)(name.data - path), path);
		int id = inotify_add_watch(watch->events, parent, IN_CREATE | IN_DELETE | IN_MOVE);

		if (id >= 0)
			*PUSH(&watch->names) = (struct watched_name){id, name, watch->files.len, !rest.len};
	}
}

struct watch watch_start(const char *workspace, const struct strvec *paths)
{
	AUTO_FREE char *repo = xformat("%s/repo", workspace);
	struct watch watch = {.events = paths->len ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1};

	EACH(path, paths) {
		AUTO_FREE char *seen = xformat("%s/%s", repo, *path);
		/* Not the tree's own file, whose ctime changes when the host links it elsewhere. */
		char *copy = xformat("%s/" WORKSPACE_CHANGES "/%s", workspace, *path);

		watch_names(&watch, repo, *path);
		*PUSH(&watch.files) = (struct watched_file){
			.path = copy, .before = stamp(copy), .existed = stamp(seen).st_mode};
	}
	return watch;
}

static void note(struct watch *watch, const struct inotify_event *event)
{
	EACH(name, &watch->names) {
		struct watched_file *file = &watch->files.items[name->file];

		/* The folders above a file that does not exist may come and go. */
		if (name->folder == event->wd && event->len && span_is(name->name, event->name))
			file->displaced |= name->is_last || file->existed;
	}
}

void watch_read(struct watch *watch)
{
	_Alignas(struct inotify_event) char events[16 * KIB];

	for (ssize_t got; (got = read(watch->events, events, sizeof(events))) > 0;)
		for (const char *at = events; at < events + got;) {
			const struct inotify_event *event = (const void *)at;

			note(watch, event);
			at += sizeof(*event) + event->len;
		}
}

static bool same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

size_t watch_first_touched(struct watch *watch)
{
	watch_read(watch);
	for (size_t i = 0; i < watch->files.len; i++) {
		const struct watched_file *file = &watch->files.items[i];
		struct stat now = stamp(file->path);

		if (file->displaced || now.st_mode != file->before.st_mode ||
		    !same_time(now.st_mtim, file->before.st_mtim) ||
		    !same_time(now.st_ctim, file->before.st_ctim))
			return i + 1;
	}
	return 0;
}
