#include "sandbox/guest/builds.h"

#include "sandbox/guest/mounts.h"
#include "sandbox/guest/workspace.h"
#include "util/file.h"
#include "util/path.h"

#include <fts.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>

#define PAGE ((size_t)getpagesize())

/* Copies the outputs among what a command wrote to one area of its workspace. */
struct harvest {
	const struct config *config;
	const struct order *order;
	const char *workspace;
	const struct workspace_area *area;
	size_t size, files;
};

int builds_prepare(const struct guest *guest, struct error *err)
{
	size_t room = config_build_room(&guest->config);
	AUTO_FREE char *size = xformat("mode=755,size=%zu,nr_inodes=%zu", room, room / PAGE);

	return mount_new("tmpfs", GUEST_BUILDS, MS_NODEV, size, err);
}

static void discard(const char *name)
{
	AUTO_FREE char *path = xformat(GUEST_BUILDS "/%s", name);

	folder_remove(path);
}

void builds_discard(const struct strvec *names)
{
	EACH(name, names)
		discard(*name);
}

void build_abandon(const struct order *order)
{
	discard(order->build);
}

static bool find_time(struct timespec *out, const char *build, const struct edit *edit)
{
	AUTO_FREE char *path = xformat(GUEST_BUILDS "/%s/edits/%s", build, edit->path);
	AUTO_BUF bytes = {0};
	struct stat info;

	if (stat(path, &info) < 0 || (size_t)info.st_size != edit->after.bytes.len ||
	    file_read(&bytes, path, edit->after.bytes.len, &(struct error){0}) < 0 ||
	    !span_equal(buf_span(&bytes), buf_span(&edit->after.bytes)))
		return false;
	*out = info.st_mtim;
	return true;
}

bool builds_find_time(struct timespec *out, const struct order *order, const struct edit *edit)
{
	EACH(build, &order->builds)
		if (find_time(out, *build, edit))
			return true;
	return false;
}

static int copy_times(const char *to, const struct stat *from)
{
	return utimensat(AT_FDCWD, to, (struct timespec[]){from->st_atim, from->st_mtim},
			 AT_SYMLINK_NOFOLLOW);
}

int build_begin(const struct order *order, const char *workspace)
{
	EACH(edit, &order->edits) {
		AUTO_FREE char *from = xformat("%s/repo/%s", workspace, edit->path);
		AUTO_FREE char *to = xformat(GUEST_BUILDS "/%s/edits/%s", order->build, edit->path);
		struct stat info;

		if (edit->after.exists &&
		    (lstat(from, &info) < 0 ||
		     file_write(to, buf_span(&edit->after.bytes), 0644, &(struct error){0}) < 0 ||
		     copy_times(to, &info) < 0))
			return -1;
	}
	return 0;
}

/* An overlay marks a removed file with a device in its place. */
static bool is_whiteout(const struct stat *info)
{
	return S_ISCHR(info->st_mode) && !info->st_rdev;
}

/* Whether the file is one of the order's edits, which the command has left alone. */
static bool is_our_edit(const struct order *order, const char *path, const struct stat *info)
{
	const struct edit *edit = edits_find(&order->edits, path);
	struct timespec time;

	if (!edit || !edit->after.exists)
		return edit && is_whiteout(info);
	return find_time(&time, order->build, edit) && time.tv_sec == info->st_mtim.tv_sec &&
	       time.tv_nsec == info->st_mtim.tv_nsec;
}

static bool is_tracked(const struct order *order, const char *path)
{
	EACH(folder, &order->folders) {
		AUTO_FREE char *stored = xformat(GUEST_STORE "/%s/%s", *folder, path);

		if (file_exists(stored))
			return true;
	}
	return edits_find(&order->edits, path);
}

/* Whether a folder was moved, or made anew over one below it. A plain copy would lose either fact. */
static bool hides_lower_folder(const struct harvest *harvest, const char *written, const char *path)
{
	if (lgetxattr(written, "trusted.overlay.redirect", NULL, 0) > 0)
		return true;
	if (lgetxattr(written, "trusted.overlay.opaque", NULL, 0) <= 0 &&
	    lgetxattr(written, "user.overlay.opaque", NULL, 0) <= 0)
		return false;
	return workspace_has_below(harvest->workspace, harvest->area, path);
}

static int copy_bytes(const char *from, const char *to, mode_t mode)
{
	AUTO_CLOSE int source = open(from, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	AUTO_CLOSE int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & ACCESSPERMS);
	ssize_t sent = source < 0 || target < 0 ? -1 : 1;

	while (sent > 0)
		sent = sendfile(target, source, NULL, INT_MAX);
	return (int)sent;
}

static int copy_link(const char *from, const char *to)
{
	char target[PATH_MAX] = "";

	return readlink(from, target, sizeof(target) - 1) < 0 ? -1 : symlink(target, to);
}

static int copy_file(const FTSENT *file, const char *to)
{
	if (file->fts_info == FTS_F)
		return copy_bytes(file->fts_path, to, file->fts_statp->st_mode);
	if (file->fts_info == FTS_SL)
		return copy_link(file->fts_path, to);
	return is_whiteout(file->fts_statp) ? mknod(to, S_IFCHR, 0) : -1;
}

/* Outside the project, what is no output is left behind. Inside, a later job would miss it. */
static int take_item(struct harvest *harvest, const FTSENT *file, const char *path)
{
	const struct order *order = harvest->order;
	AUTO_FREE char *to = xformat(GUEST_BUILDS "/%s/%s/%s", order->build, harvest->area->name, path);
	bool in_project = streq(harvest->area->path, SANDBOX_REPO);
	bool is_output = path_matches_any(path, strvec_strings(&order->outputs));

	if (file->fts_info == FTS_D)
		return hides_lower_folder(harvest, file->fts_path, path) ? -1 : mkdir(to, 0755);
	if (file->fts_info == FTS_DP) {
		if (*path && !is_output && rmdir(to) == 0)
			return 0;
	} else if (!is_output || (in_project && is_tracked(order, path))) {
		return !in_project || is_our_edit(order, path, file->fts_statp) ? 0 : -1;
	} else if (copy_file(file, to) < 0) {
		return -1;
	} else {
		harvest->files++;
	}
	harvest->size += (size_t)file->fts_statp->st_size + PAGE;
	if (lchown(to, (uid_t)harvest->config->uid, (gid_t)harvest->config->gid) < 0)
		return -1;
	return copy_times(to, file->fts_statp);
}

/* Every process of the job is gone, so nothing changes during the walk. */
static int take_area(struct harvest *harvest)
{
	AUTO_FREE char *written = workspace_written(harvest->workspace, harvest->area);
	FTS *walk = fts_open((char *[]){written, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	int status = 0;

	if (!walk)
		return -1;
	for (const FTSENT *file; status == 0 && (file = fts_read(walk));)
		status =
			take_item(harvest, file, file->fts_level ? file->fts_path + strlen(written) + 1 : "");
	fts_close(walk);
	return status;
}

size_t build_finish(const struct guest *guest, const struct order *order, const char *workspace)
{
	AUTO_FREE char *build = xformat(GUEST_BUILDS "/%s", order->build);
	struct harvest harvest = {&guest->config, order, workspace};

	if (folder_make(build, &(struct error){0}) < 0)
		return 0;
	for (harvest.area = workspace_areas; harvest.area->is_layered; harvest.area++)
		if (take_area(&harvest) < 0)
			return 0;
	return harvest.files ? harvest.size : 0;
}
