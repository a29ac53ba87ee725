#include "util/cache.h"

#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/walk.h"

#include <glob.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#define TRIM_INTERVAL_SECONDS 3600
#define SCRATCH "scratch/folders"

void cache_entry_release(struct cache_entry *entry)
{
	if (entry->path)
		close(entry->lock);
	free(entry->path);
	*entry = (struct cache_entry){0};
}

char *cache_path(const char *format, ...)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	struct buf path = {0};

	if (!home || *home != '/') {
		const struct passwd *user = getpwuid(getuid());

		home = user ? user->pw_dir : "";
	}
	if (cache && *cache == '/')
		buf_printf(&path, "%s/assay/", cache);
	else
		buf_printf(&path, "%s/.cache/assay/", home);
	BUF_ADD_FORMATTED(&path, format);
	if (span_ends(buf_span(&path), "/"))
		buf_set_len(&path, path.len - 1);
	return buf_take(&path);
}

/* The cache holds copies of private source, so its root is the user's alone. */
static int make_folder(const char *path, struct error *err)
{
	AUTO_FREE char *root = cache_path("%s", "");

	if (folder_make(path, err) < 0)
		return error_set(err, ERROR_FATAL, "%s; set XDG_CACHE_HOME to a folder with room",
				 err->message);
	chmod(root, 0700);
	return 0;
}

/* Locks the folder now at `path`. It may be renamed between the open and the lock, so look again. */
static int lock_folder(const char *path, int how)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat opened, named;

	if (fd >= 0 && (flock(fd, how) < 0 || fstat(fd, &opened) < 0 || stat(path, &named) < 0 ||
			opened.st_ino != named.st_ino))
		close_indirect(&fd);
	return fd;
}

bool cache_hold(struct cache_entry *out, const char *path)
{
	int fd = lock_folder(path, LOCK_SH);

	if (fd < 0)
		return false;
	futimens(fd, NULL);
	*out = (struct cache_entry){xstrdup(path), fd};
	return true;
}

int cache_scratch(struct cache_entry *out, struct error *err)
{
	/* A trim may take the folder in the instant before it is held. */
	for (int attempt = 0; attempt < 3; attempt++) {
		AUTO_FREE char *path = cache_path(SCRATCH "/%s", digest_random().hex);

		if (make_folder(path, err) < 0)
			return -1;
		if (cache_hold(out, path))
			return 0;
	}
	return error_errno(err, ERROR_FATAL, "cannot open a scratch folder in the cache");
}

/* Out of sight first, so that a removal cut short leaves no half entry. */
static bool remove_unheld(const char *path)
{
	AUTO_CLOSE int fd = lock_folder(path, LOCK_EX | LOCK_NB);
	AUTO_FREE char *grave = cache_path(SCRATCH "/%s", digest_random().hex);
	AUTO_FREE char *scratch = cache_path(SCRATCH);

	if (fd < 0)
		return false;
	folder_make(scratch, &(struct error){0});
	folder_remove(rename(path, grave) == 0 ? grave : path);
	return true;
}

void cache_discard(struct cache_entry *entry)
{
	AUTO_FREE char *path = xstrdup(entry->path);

	cache_entry_release(entry);
	if (path)
		remove_unheld(path);
}

/* Each entry has one byte of a shared lock file, which therefore never needs cleaning. */
static struct flock lock_for(const char *path)
{
	struct digest name = digest_of(span_of(path));

	name.hex[12] = '\0';
	return (struct flock){.l_type = F_WRLCK, .l_start = strtol(name.hex, NULL, 16), .l_len = 1};
}

/* Claims are the older kind of lock, since only that kind tells who holds it. */
static int open_claims(void)
{
	AUTO_FREE char *claims = cache_path("claims");

	return open(claims, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

/* Where locks do not work, every claim succeeds, and cache_obtain reports whatever is wrong. */
bool cache_claim(int *fd, const char *path)
{
	struct flock claim = lock_for(path);

	*fd = open_claims();
	return *fd < 0 || fcntl(*fd, F_SETLK, &claim) == 0 || errno != EAGAIN;
}

bool cache_is_claimed(pid_t *claimant, const char *path)
{
	AUTO_CLOSE int fd = open_claims();
	struct flock claim = lock_for(path);

	if (fd < 0 || fcntl(fd, F_GETLK, &claim) < 0 || claim.l_type == F_UNLCK)
		return false;
	*claimant = MAX(claim.l_pid, 0);
	return true;
}

/* Takes the turn to build `path`. Closing the descriptor gives it up. */
static int wait_for_turn(const char *path, const struct halt *halt, struct error *err)
{
	AUTO_FREE char *turns = cache_path("turns");
	struct flock turn = lock_for(path);
	int fd = open(turns, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0)
		return error_errno(err, ERROR_FATAL, "cannot open %s", turns);
	while (fd >= 0 && fcntl(fd, F_OFD_SETLK, &turn) < 0 && errno == EAGAIN)
		if (halt_sleep(halt, 0.01, err) < 0)
			close_indirect(&fd);
	return fd;
}

/* Builders use git and libraries that report a full disk in their own words, so the disk itself is asked. */
static int explain_if_full(const char *folder, struct error *err)
{
	struct statvfs disk;

	if (err->kind == ERROR_FATAL && statvfs(folder, &disk) == 0 && disk.f_bavail * disk.f_frsize < MIB)
		error_format(err, err->kind,
			     "%s; make room for assay's cache, or move it with XDG_CACHE_HOME", err->message);
	return -1;
}

int cache_obtain(struct cache_entry *out, const char *path,
		 int (*build)(void *context, const char *draft, struct error *err), void *context,
		 const struct halt *halt, struct error *err)
{
	if (cache_hold(out, path))
		return 0;
	AUTO_FREE char *group = span_dup(path_folder(path));
	AUTO_CLOSE int turn = make_folder(group, err) < 0 ? -1 : wait_for_turn(path, halt, err);
	AUTO(cache_discard) struct cache_entry draft = {0};

	if (turn < 0)
		return -1;
	if (cache_hold(out, path))
		return 0;
	if (cache_scratch(&draft, err) < 0)
		return -1;
	if (build(context, draft.path, err) < 0)
		return explain_if_full(draft.path, err);
	unlink(path); /* a stray file in the entry's place */
	if (rename(draft.path, path) < 0)
		return error_errno(err, ERROR_FATAL, "cannot store %s", path);
	replace(&draft.path, xstrdup(path));
	*out = TAKE(draft);
	return 0;
}

size_t cache_size(const char *path)
{
	AUTO_WALK *walk = walk_start(path, 0);
	size_t size = 0;

	if (!walk)
		return 0;
	for (const FTSENT *file; (file = walk_next(walk));)
		if (file->fts_info == FTS_D)
			size += (size_t)file->fts_statp->st_blocks * 512;
		else if (file->fts_info == FTS_F)
			size += (size_t)file->fts_statp->st_blocks * 512 / MAX(file->fts_statp->st_nlink, 1);
	return size;
}

struct candidate {
	const char *path;
	struct timespec used;
};

static int newest_first(const void *a, const void *b)
{
	struct timespec x = ((const struct candidate *)a)->used, y = ((const struct candidate *)b)->used;

	if (x.tv_sec != y.tv_sec)
		return x.tv_sec > y.tv_sec ? -1 : 1;
	return (x.tv_nsec < y.tv_nsec) - (x.tv_nsec > y.tv_nsec);
}

void cache_trim(size_t limit)
{
	AUTO_FREE char *root = cache_path("%s", "");
	AUTO_FREE char *scratch = cache_path(SCRATCH "/");
	AUTO_BUF pattern = {0};
	AUTO(globfree) glob_t found = {0};

	for (const char *at = root; *at; at++)
		buf_printf(&pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
	buf_puts(&pattern, "/*/*/*");
	if (glob(buf_text(&pattern), GLOB_NOSORT | GLOB_ONLYDIR, NULL, &found) != 0)
		return;
	AUTO_FREE struct candidate *entries = xalloc(found.gl_pathc, sizeof(*entries));
	size_t kept = 0;

	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct stat info = {0};

		lstat(found.gl_pathv[i], &info);
		entries[i] = (struct candidate){found.gl_pathv[i], info.st_mtim};
	}
	qsort(entries, found.gl_pathc, sizeof(*entries), newest_first);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		bool left_over = starts_with(entries[i].path, scratch);

		if (!left_over && limit)
			kept += cache_size(entries[i].path);
		if (left_over || !limit || kept > limit)
			remove_unheld(entries[i].path);
	}
}

void cache_trim_if_due(void)
{
	AUTO_FREE char *stamp = cache_path("trimmed");
	struct stat info;
	bool trimmed_before = stat(stamp, &info) == 0;

	if (trimmed_before && labs(time(NULL) - info.st_mtime) < TRIM_INTERVAL_SECONDS)
		return;
	file_write(stamp, span_of(""), 0600, &(struct error){0});
	if (trimmed_before)
		cache_trim(CACHE_LIMIT);
}
