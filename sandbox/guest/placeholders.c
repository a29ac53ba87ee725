#include "sandbox/guest/placeholders.h"

#include "util/path.h"

#include <sys/inotify.h>
#include <unistd.h>

/* Folders are watched and not files, since a tree may keep more files in LFS than a user may have watches. */
struct placeholder_watch placeholders_watch(const char *workspace, const struct strvec *paths)
{
	struct placeholder_watch watch = {paths->len ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1, paths};

	EACH(path, paths) {
		struct span folder = {*path, (size_t)(path_name(*path) - *path)};

		if (watch.folders.len && span_equal(folder, watch.folders.items[watch.folders.len - 1].path))
			continue;
		AUTO_FREE char *seen = xformat("%s/repo/%.*s", workspace, SPAN_ARGS(folder));

		*PUSH(&watch.folders) =
			(struct placeholder_folder){inotify_add_watch(watch.events, seen, IN_OPEN), folder};
	}
	return watch;
}

static bool names_placeholder(const struct placeholder_watch *watch, const struct inotify_event *event)
{
	EACH(folder, &watch->folders)
		if (folder->id == event->wd && event->len) {
			AUTO_FREE char *path = xformat("%.*s%s", SPAN_ARGS(folder->path), event->name);

			return strvec_sorted_has(watch->paths, path);
		}
	return false;
}

void placeholders_read(struct placeholder_watch *watch)
{
	_Alignas(struct inotify_event) char events[16 * KIB];

	for (ssize_t got; (got = read(watch->events, events, sizeof(events))) > 0;)
		for (const char *at = events; at < events + got && !watch->opened;) {
			const struct inotify_event *event = (const void *)at;

			watch->opened = names_placeholder(watch, event);
			at += sizeof(*event) + event->len;
		}
}
