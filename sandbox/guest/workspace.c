#include "sandbox/guest/workspace.h"

#include "sandbox/guest/builds.h"
#include "sandbox/guest/mounts.h"
#include "util/file.h"
#include "util/path.h"

#include <fts.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

#define BYTES_PER_INODE (4 * KIB)
#define CHANGES "changes" /* what the overlays write to: a folder, or a link to one in GUEST_SPILL */

/* A workspace counts as full with this fraction left, so that a brief peak is seen between two checks. */
#define FULL_MARGIN 32

const struct workspace_area workspace_areas[] = {
	{"repo", SANDBOX_REPO, true}, {"home", SANDBOX_HOME, true}, {"tmp", "/tmp"},
	{"shm", "/dev/shm"},	      {"var", "/var/tmp"},	    {0},
};

char *workspace_written(const char *path, const struct workspace_area *area)
{
	AUTO_FREE char *upper = xformat("%s/" CHANGES "/%s", path, area->name);

	return file_exists(upper) ? TAKE(upper) : xformat("%s/%s", path, area->name);
}

bool workspace_has_below(const char *path, const struct workspace_area *area, const char *name)
{
	for (size_t i = 0;; i++) {
		AUTO_FREE char *lower = xformat("%s/%s.%zu", path, area->name, i);
		AUTO_FREE char *file = xformat("%s/%s", lower, name);

		if (!file_exists(lower) || file_exists(file))
			return file_exists(file);
	}
}

/* A set-up in a microVM works on the layer's own disk: there is more room, and keeping is renaming. */
static bool is_on_layer(const struct guest *guest)
{
	return guest->is_machine && guest->config.layer_use == LAYER_BUILD;
}

char *workspace_path(const struct guest *guest, const struct order *order)
{
	return is_on_layer(guest) ? xstrdup(GUEST_DRAFT "/workspace")
				  : xformat("/workspaces/%zu", order->scratch);
}

static int make_owned(const struct guest *guest, const char *name, mode_t mode, struct error *err)
{
	if (mkdir(name, 0) < 0 || chown(name, (uid_t)guest->config.uid, (gid_t)guest->config.gid) < 0 ||
	    chmod(name, mode) < 0)
		return error_errno(err, ERROR_FATAL, "cannot make the workspace's %s", name);
	return 0;
}

static int make_changes(struct error *err)
{
	char spilled[] = GUEST_SPILL "/XXXXXX";

	if (!file_exists(GUEST_SPILL))
		return folder_make(CHANGES, err);
	if (!mkdtemp(spilled) || symlink(spilled, CHANGES) < 0)
		return error_errno(err, ERROR_FATAL, "cannot make a workspace in the cache");
	return 0;
}

/* Its folders are named through links, so that /proc/mounts reads the same whatever the tree. */
static int make_overlay(const struct guest *guest, const char *name, const struct strvec *lowers,
			struct error *err)
{
	AUTO_FREE char *upper = xformat(CHANGES "/%s", name);
	AUTO_FREE char *work = xformat(CHANGES "/%s.work", name);
	AUTO_BUF options = {0};

	if (make_owned(guest, upper, 0755, err) < 0 || make_owned(guest, work, 0755, err) < 0)
		return -1;
	buf_printf(&options, "%s,volatile,upperdir=%s,workdir=%s,lowerdir=",
		   guest->is_machine ? "redirect_dir=on" : "userxattr", upper, work);
	for (size_t i = 0; i < lowers->len; i++) {
		AUTO_FREE char *link = xformat("%s.%zu", name, i);

		if (symlink(lowers->items[i], link) < 0 || !file_exists(link))
			return error_errno(err, ERROR_FATAL, "cannot open %s", lowers->items[i]);
		buf_printf(&options, "%s%s", i ? ":" : "", link);
	}
	if (mount_new("overlay", name, MS_NODEV, buf_text(&options), err) < 0)
		return error_set(err, ERROR_FATAL, "%s; that takes Linux 5.11 or later", err->message);
	return 0;
}

static int make_overlays(const struct guest *guest, const struct order *order, struct error *err)
{
	AUTO_STRVEC repo = {0};
	AUTO_STRVEC home = {0};

	EACH(folder, &order->folders)
		strvec_pushf(&repo, GUEST_STORE "/%s", *folder);
	EACH(build, &order->builds) {
		strvec_pushf(&repo, GUEST_BUILDS "/%s/repo", *build);
		strvec_pushf(&home, GUEST_BUILDS "/%s/home", *build);
	}
	for (size_t i = 0; guest->config.layer_use == LAYER_READ && i < guest->config.layer_count; i++) {
		strvec_pushf(&repo, GUEST_LAYERS "/%zu/repo", i);
		strvec_pushf(&home, GUEST_LAYERS "/%zu/home", i);
	}
	/* An overlay needs something below it, and its own empty mount point will do. */
	if (!repo.len)
		strvec_push(&repo, "repo");
	if (make_changes(err) < 0 || make_owned(guest, "repo", 0755, err) < 0 ||
	    make_owned(guest, "home", 0755, err) < 0 || make_overlay(guest, "repo", &repo, err) < 0)
		return -1;
	return home.len ? make_overlay(guest, "home", &home, err) : 0;
}

static int make_temporary_folders(const struct guest *guest, struct error *err)
{
	if (make_owned(guest, "tmp", 01777, err) < 0 || make_owned(guest, "var", 01777, err) < 0 ||
	    make_owned(guest, "shm", 01777, err) < 0)
		return -1;
	EACH(path, &guest->config.below_tmp) {
		AUTO_FREE char *source = xformat(GUEST_VIEW "%s", *path);
		const struct workspace_area *area = workspace_areas;

		while (!path_is_within(*path, area->path))
			area++;
		AUTO_FREE char *target = xformat("%s%s", area->name, *path + strlen(area->path));

		if (mount_bind(source, target, err) < 0 || mount_make_read_only(target, err) < 0)
			return -1;
	}
	return 0;
}

int workspace_make(const struct guest *guest, const struct order *order, const char *path, struct error *err)
{
	size_t disk = guest->config.limits.disk;
	AUTO_FREE char *size = xformat("mode=755,size=%zu,nr_inodes=%zu", disk, disk / BYTES_PER_INODE);

	if ((is_on_layer(guest) ? folder_make(path, err) : mount_new("tmpfs", path, MS_NODEV, size, err)) < 0)
		return -1;
	if (chdir(path) < 0)
		return error_errno(err, ERROR_FATAL, "cannot enter %s", path);
	return make_overlays(guest, order, err) < 0 ? -1 : make_temporary_folders(guest, err);
}

/* Returns a descriptor for the folder that holds the edited file, or -1 with errno set. */
static int open_parent(const struct config *config, const char *repo, const struct edit *edit)
{
	int folder = open(repo, O_PATH | O_CLOEXEC);

	for (struct span rest = path_folder(edit->path), part; folder >= 0 && span_next(&rest, '/', &part);) {
		AUTO_FREE char *name = span_dup(part);
		AUTO_CLOSE int parent = folder;

		if (edit->after.exists && mkdirat(parent, name, 0755) == 0 &&
		    fchownat(parent, name, (uid_t)config->uid, (gid_t)config->gid, AT_SYMLINK_NOFOLLOW) < 0)
			return -1;
		folder = openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	}
	return folder;
}

static int remove_file(const struct config *config, const char *repo, const struct edit *edit)
{
	AUTO_CLOSE int folder = open_parent(config, repo, edit);

	return (folder >= 0 && unlinkat(folder, path_name(edit->path), 0) == 0) || errno == ENOENT ? 0 : -1;
}

static int write_file(const struct config *config, const char *repo, const struct edit *edit,
		      struct timespec time)
{
	AUTO_CLOSE int folder = remove_file(config, repo, edit) < 0 ? -1 : open_parent(config, repo, edit);

	if (folder < 0)
		return -1;
	AUTO_CLOSE int fd = openat(folder, path_name(edit->path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				   edit->after.executable ? 0755 : 0644);

	if (fd < 0 || fd_write_all(fd, buf_span(&edit->after.bytes)) < 0 ||
	    fchown(fd, (uid_t)config->uid, (gid_t)config->gid) < 0)
		return -1;
	return futimens(fd, (struct timespec[]){time, time});
}

static struct timespec time_of_edit(const struct order *order, const struct edit *edit)
{
	struct timespec time;

	if (builds_find_time(&time, order, edit))
		return time;
	/* Finer than the kernel's own stamps, so that even a write within the same tick changes it. */
	clock_gettime(CLOCK_REALTIME_COARSE, &time);
	time.tv_nsec ^= 1;
	return time;
}

static struct timespec time_of_decoy(const struct order *order, const char *repo, const struct edit *decoy)
{
	AUTO_FREE char *path = xformat("%s/%s", repo, decoy->path);
	struct stat info;

	return order->backdates_decoy && lstat(path, &info) == 0 ? info.st_mtim : time_of_edit(order, decoy);
}

static int fail_to_write(const struct edit *edit, struct error *err)
{
	return error_errno(err, ERROR_INPUT, "cannot write %s%s", edit->path,
			   errno == ENOTDIR ? ", whose path leads through a file or a link" : "");
}

int workspace_edit(const struct guest *guest, const struct order *order, const char *path, struct error *err)
{
	AUTO_FREE char *repo = xformat("%s/repo", path);

	/* Removals first: a folder may take a file's place. */
	EACH(edit, &order->edits)
		if (!edit->after.exists && remove_file(&guest->config, repo, edit) < 0)
			return error_errno(err, ERROR_INPUT, "cannot remove %s", edit->path);
	EACH(edit, &order->edits)
		if (edit->after.exists &&
		    write_file(&guest->config, repo, edit, time_of_edit(order, edit)) < 0)
			return fail_to_write(edit, err);
	EACH(decoy, &order->decoy)
		if (write_file(&guest->config, repo, decoy, time_of_decoy(order, repo, decoy)) < 0)
			return fail_to_write(decoy, err);
	return 0;
}

size_t workspace_room(const char *path)
{
	struct statvfs info;

	if (statvfs(path, &info) < 0)
		return SIZE_MAX;
	if (info.f_bavail <= info.f_blocks / FULL_MARGIN || info.f_favail <= info.f_files / FULL_MARGIN)
		return 0;
	return info.f_bavail * info.f_frsize;
}

/* The caller frees it. NULL if the workspace has none. */
static char *spill_of(const char *path)
{
	AUTO_FREE char *link = xformat("%s/" CHANGES, path);

	return file_exists(GUEST_SPILL) ? realpath(link, NULL) : NULL;
}

size_t workspace_spilled(const char *path)
{
	AUTO_FREE char *spill = spill_of(path);
	FTS *walk = spill ? fts_open((char *[]){spill, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL) : NULL;
	size_t size = 0;

	if (!walk)
		return 0;
	for (const FTSENT *file; (file = fts_read(walk));)
		if (file->fts_info != FTS_DP && file->fts_info != FTS_NS)
			size += MAX((size_t)file->fts_statp->st_blocks * 512, BYTES_PER_INODE);
	fts_close(walk);
	return size;
}

void workspace_remove_spill(const char *path)
{
	AUTO_FREE char *spill = spill_of(path);

	if (spill)
		folder_remove(spill);
}

void descriptor_list(struct strvec *out, int folder)
{
	AUTO_FREE char *path = xformat("/proc/self/fd/%d", folder);

	folder_list(out, path);
}
