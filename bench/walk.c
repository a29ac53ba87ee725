#include "bench/walk.h"

#include "util/file.h"

#include <sys/stat.h>

void walk_find(struct strvec *out, const char *root, const char *name)
{
	AUTO_STRVEC entries = {0};

	folder_list(&entries, root);
	if (strvec_has(&entries, name)) {
		strvec_push(out, root);
		return;
	}
	EACH(entry, &entries) {
		AUTO_FREE char *path = xformat("%s/%s", root, *entry);
		struct stat info;

		if (!streq(*entry, ".git") && lstat(path, &info) == 0 && S_ISDIR(info.st_mode))
			walk_find(out, path, name);
	}
}
