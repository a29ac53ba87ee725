/*
 * An overlay cannot do this: it sees nothing that is mounted below its folders, and the kernel refuses a
 * container's root as one of them. So the few folders that both have are made anew, and filled with mounts.
 */
#include "sandbox/guest/merge.h"

#include "sandbox/guest/mounts.h"
#include "util/file.h"

static int show(const char *source, const char *path, struct error *err)
{
	AUTO_FREE char *target = xformat(JOB_ROOT "%s", path);
	char link[PATH_MAX] = "";

	if (readlink(source, link, sizeof(link) - 1) < 0)
		return mount_bind(source, target, err);
	return symlink(link, target) < 0 ? error_errno(err, ERROR_FATAL, "cannot make %s", path) : 0;
}

static int merge(const struct config *config, const char *path, struct error *err)
{
	AUTO_FREE char *in_view = xformat(GUEST_VIEW "%s", path);
	AUTO_FREE char *in_image = xformat(GUEST_IMAGE "%s", path);
	AUTO_FREE char *folder = xformat(JOB_ROOT "%s", path);
	AUTO_STRVEC names = {0};
	struct stat info;

	if (lstat(in_view, &info) < 0)
		return show(in_image, path, err);
	if (strvec_has(&config->whole, path) || lstat(in_image, &info) < 0 || !S_ISDIR(info.st_mode))
		return show(in_view, path, err);
	if (folder_make(folder, err) < 0)
		return -1;
	folder_list(&names, in_view);
	folder_list(&names, in_image);
	strvec_sort(&names);
	for (size_t i = 0; i < names.len; i++) {
		AUTO_FREE char *child = xformat("%s/%s", path, names.items[i]);

		if ((!i || !streq(names.items[i], names.items[i - 1])) && merge(config, child, err) < 0)
			return -1;
	}
	return 0;
}

int merge_with_image(const struct config *config, struct error *err)
{
	if (mount_new("tmpfs", JOB_ROOT, 0, "mode=755", err) < 0 || merge(config, "", err) < 0)
		return -1;
	return mount_make_all_read_only(JOB_ROOT, err);
}
