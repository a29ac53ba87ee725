/* sandbox/guest/placeholders.h: notices when a command opens a file whose real content is not here. */
#pragma once

#include "util/strvec.h"

struct placeholder_folder {
	int id;		  /* an inotify watch */
	struct span path; /* empty, or with a slash at its end */
};

/* It lives as long as the supervisor, so it has no release. */
struct placeholder_watch {
	int events; /* call placeholders_read when this is readable; -1 if there is nothing to watch */
	const struct strvec *paths;
	ARRAY(struct placeholder_folder) folders;
	bool opened;
};

/* `paths` are sorted and relative to the project, and must outlive the watch. */
struct placeholder_watch placeholders_watch(const char *workspace, const struct strvec *paths);
void placeholders_read(struct placeholder_watch *watch);
