#include "sandbox/guest/save.h"

#include "sandbox/guest/mounts.h"
#include "sandbox/guest/workspace.h"
#include "util/file.h"
#include "util/path.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

/* 2100-01-01. Go deletes what looks unused from its build cache, and finds the rest by content alone. */
#define NEVER_OLD 4102444800

/* A part of the workspace that is saved: the project's folder, or the home folder. */
struct area {
	const struct config *config;
	const struct order *order;
	bool is_project;
	size_t *room; /* how much more may be copied */
};

/* A file or folder to save. `path` is relative to the area; `from` and `to` are absolute. */
struct item {
	char *path, *from, *to;
	struct stat info;
	time_t time;
};

#define AUTO_ITEM AUTO(item_release) struct item

static void item_release(struct item *item)
{
	free(item->path);
	free(item->from);
	free(item->to);
}

static bool holds_secret(const struct area *area, struct span bytes)
{
	EACH(secret, &area->order->secrets)
		if (span_has(bytes, span_of(*secret)))
			return true;
	return false;
}

static bool file_holds_secret(const struct area *area, const struct item *item)
{
	size_t size = (size_t)item->info.st_size;

	if (!area->order->secrets.len || !size)
		return false;
	AUTO_CLOSE int fd = open(item->from, O_RDONLY | O_CLOEXEC);
	char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes == MAP_FAILED)
		return true;
	bool found = holds_secret(area, (struct span){bytes, size});

	munmap(bytes, size);
	return found;
}

/* A folder that is also in the tree does not count as tracked, since it may hold something new. */
static bool is_tracked(const struct area *area, const struct item *item)
{
	EACH(folder, &area->order->folders) {
		AUTO_FREE char *path = xformat(GUEST_STORE "/%s/%s", *folder, item->path);
		struct stat info;

		if (lstat(path, &info) == 0 && !(S_ISDIR(info.st_mode) && S_ISDIR(item->info.st_mode)))
			return true;
	}
	return false;
}

static bool is_excluded(const struct area *area, const struct item *item)
{
	if (holds_secret(area, span_of(item->path)))
		return true;
	if (area->is_project)
		return streq(item->path, ".git") || is_tracked(area, item);
	return strvec_has(&area->order->discard, item->path);
}

static bool is_wanted(const struct area *area, const struct item *item)
{
	return !area->is_project || path_matches_any(item->path, strvec_strings(&area->order->keep));
}

/*
 * Python's bytecode records its source's time, and would be compiled again in every run once that has
 * changed. So the record changes with it. False if the source is not the set-up's own.
 */
static bool restamp_bytecode(const struct item *item)
{
	struct {
		uint32_t magic, flags, source_time;
	} header;
	const char *name = path_name(item->from);
	AUTO_FREE char *source =
		xformat("%.*s/../%.*s.py", SPAN_ARGS(path_folder(item->from)), (int)strcspn(name, "."), name);
	AUTO_CLOSE int fd = open(item->from, O_RDWR | O_CLOEXEC);
	struct stat info;

	if (stat(source, &info) < 0 || read(fd, &header, sizeof(header)) != sizeof(header))
		return false;
	if (header.flags || header.source_time != (uint32_t)info.st_mtime)
		return true;
	header.source_time = LAYER_TIME;
	return pwrite(fd, &header, sizeof(header), 0) == sizeof(header);
}

/* Links and holes cost a workspace nothing, but their copies could fill the host's disk. */
static int copy_file(const struct area *area, const struct item *item)
{
	if ((size_t)item->info.st_size > *area->room) {
		errno = EDQUOT;
		return -1;
	}
	*area->room -= (size_t)item->info.st_size;
	AUTO_CLOSE int from = open(item->from, O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int to = open(item->to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	ssize_t sent = from < 0 || to < 0 ? -1 : 1;

	while (sent > 0)
		sent = sendfile(to, from, NULL, INT_MAX);
	return (int)sent;
}

/* These return 1 if they kept something, 0 if not, and -1 with errno set. */
static int keep_file(const struct area *area, const struct item *item)
{
	bool is_bytecode = ends_with(item->path, ".pyc") && span_ends(path_folder(item->path), "__pycache__");

	if (file_holds_secret(area, item) || (is_bytecode && !restamp_bytecode(item)))
		return 0;
	if (rename(item->from, item->to) < 0 && copy_file(area, item) < 0)
		return -1;
	return chmod(item->to, item->info.st_mode & S_IXUSR ? 0755 : 0644) < 0 ? -1 : 1;
}

static int keep_link(const struct area *area, const struct item *item)
{
	char target[PATH_MAX] = "";

	if (readlink(item->from, target, sizeof(target) - 1) < 0)
		return -1;
	if (holds_secret(area, span_of(target)))
		return 0;
	return symlink(target, item->to) < 0 ? -1 : 1;
}

static int keep(const struct area *area, struct item *item, struct error *err);

static int keep_children(const struct area *area, const struct item *folder, struct error *err)
{
	AUTO_STRVEC names = {0};
	int kept = 0;

	folder_list(&names, folder->from);
	bool is_go_cache = !area->is_project && strvec_has(&names, "trim.txt") && strvec_has(&names, "ff");

	/* Bytecode goes first, while its sources are still in place. */
	EACH(name, &names)
		if (streq(*name, "__pycache__")) {
			char *first = names.items[0];

			names.items[0] = *name;
			*name = first;
		}
	EACH(name, &names) {
		AUTO_ITEM child = {
			.path = xformat("%s%s%s", folder->path, *folder->path ? "/" : "", *name),
			.from = xformat("%s/%s", folder->from, *name),
			.to = xformat("%s/%s", folder->to, *name),
			.time = is_go_cache ? NEVER_OLD : folder->time,
		};
		int result = keep(area, &child, err);

		if (result < 0)
			return -1;
		kept |= result;
	}
	return kept;
}

static int fail(const struct item *item, struct error *err)
{
	return error_errno(err, ERROR_FATAL, "cannot keep '%.200s' in the set-up layer", item->path);
}

/* As keep_file, but it fills `err`. Whiteouts, pipes and sockets are left behind. */
static int keep(const struct area *area, struct item *item, struct error *err)
{
	const struct timespec times[] = {{item->time}, {item->time}};
	int kept = 0;

	if (lstat(item->from, &item->info) < 0)
		return fail(item, err);
	if (is_excluded(area, item))
		return 0;
	if (S_ISDIR(item->info.st_mode)) {
		if (mkdir(item->to, 0755) < 0)
			return fail(item, err);
		kept = keep_children(area, item, err);
		if (kept < 0)
			return -1;
		kept = kept || !*item->path || is_wanted(area, item) ? 1 : rmdir(item->to);
	} else if (S_ISREG(item->info.st_mode) && is_wanted(area, item)) {
		kept = keep_file(area, item);
	} else if (S_ISLNK(item->info.st_mode) && is_wanted(area, item)) {
		kept = keep_link(area, item);
	}
	if (kept > 0 && (lchown(item->to, (uid_t)area->config->uid, (gid_t)area->config->gid) < 0 ||
			 utimensat(AT_FDCWD, item->to, times, AT_SYMLINK_NOFOLLOW) < 0))
		kept = -1;
	return kept < 0 ? fail(item, err) : kept;
}

static int save_area(const struct area *area, const char *workspace, const char *from, const char *to,
		     struct error *err)
{
	AUTO_ITEM top = {xstrdup(""), xformat("%s/%s", workspace, from), xformat(GUEST_DRAFT "/%s", to),
			 .time = LAYER_TIME};

	return keep(area, &top, err);
}

/* What was not kept leaves the disk image altogether: it may be large, or a secret. */
static int clean_disk(const char *workspace, bool has_secrets, struct error *err)
{
	AUTO_CLOSE int disk = open(GUEST_DRAFT, O_RDONLY | O_CLOEXEC);
	struct fstrim_range everything = {.len = ULLONG_MAX};

	for (const char *const *name = STRINGS(WORKSPACE_CHANGES, "home", "tmp", "var", "shm"); *name;
	     name++) {
		AUTO_FREE char *path = xformat("%s/%s", workspace, *name);

		folder_remove(path);
	}
	/* The overlay's caches hold removed files open, and with them their blocks. */
	setting_write(AT_FDCWD, "/proc/sys/vm/drop_caches", "2");
	if (syncfs(disk) < 0)
		return error_errno(err, ERROR_FATAL,
				   "cannot write the set-up layer; is the cache's disk full?");
	if (ioctl(disk, FITRIM, &everything) < 0 && has_secrets)
		return error_errno(err, ERROR_FATAL,
				   "cannot clear the layer's free space, which may hold a secret");
	return 0;
}

int save_layer(const struct guest *guest, const struct order *order, const char *workspace, struct error *err)
{
	size_t room = 2 * guest->config.limits.disk;
	struct area project = {&guest->config, order, true, &room},
		    home = {&guest->config, order, false, &room};

	if (save_area(&project, workspace, WORKSPACE_CHANGES, "repo", err) < 0 ||
	    save_area(&home, workspace, "home", "home", err) < 0)
		return -1;
	return guest->is_machine ? clean_disk(workspace, order->secrets.len, err) : 0;
}
