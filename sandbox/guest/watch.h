/* sandbox/guest/watch.h: notices writes to chosen files, even those that are undone afterwards. */
#pragma once

#include "util/strvec.h"

struct watched_file {
	char *path; /* where the overlay puts it once it is written to */
	bool existed;
	struct stat before; /* all zero if nothing was there */
	bool displaced;	    /* its name, or a folder's above it, was made, moved or removed */
};

/* One name on the way to a watched file. */
struct watched_name {
	int folder; /* an inotify watch */
	struct span name;
	size_t file;
	bool is_last;
};

/* It lives as long as the supervisor, so it has no release. */
struct watch {
	int events; /* call watch_read when this is readable; -1 if there is nothing to watch */
	ARRAY(struct watched_file) files;
	ARRAY(struct watched_name) names;
};

/* `paths` are relative to the project, and must outlive the watch. */
struct watch watch_start(const char *workspace, const struct strvec *paths);
void watch_read(struct watch *watch);

/* The place of the first file that was touched, counted from 1; or 0. */
size_t watch_first_touched(struct watch *watch);
