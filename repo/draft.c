#include "repo/draft.h"

#include "util/file.h"
#include "util/seal.h"
#include "util/walk.h"

#define LABELS_FILE ".git/assay-labels"
/* How far back new files are dated, so that neither a guest's clock nor a run of drafts overtakes them. */
#define STAMP_MARGIN_SECONDS 600

static const struct seal strict_seal = {".git/assay-seal", "snapshot", .strict = true};

bool draft_link(struct draft *draft, const char *path, const char *label)
{
	strvec_push(&draft->labels, label);
	if (!strvec_sorted_has(&draft->previous_labels, label))
		return false;
	AUTO_FREE char *to = xformat("%s/%s", draft->folder, path);

	return linkat(draft->previous.lock, path, AT_FDCWD, to, 0) == 0;
}

int draft_write(const struct draft *draft, const char *path, struct span bytes, bool executable,
		struct error *err)
{
	AUTO_FREE char *file = xformat("%s/%s", draft->folder, path);
	AUTO_CLOSE int fd = open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct timespec stamp = {.tv_sec = draft->stamp};

	if (fd < 0 || fd_write_all(fd, bytes) < 0 || fchmod(fd, executable ? 0755 : 0644) < 0 ||
	    futimens(fd, (struct timespec[]){stamp, stamp}) < 0)
		return error_errno(err, ERROR_FATAL, "cannot write %s", file);
	return 0;
}

int draft_write_list(const struct draft *draft, const char *path, const struct strvec *list,
		     struct error *err)
{
	AUTO_BUF bytes = {0};

	EACH(item, list)
		buf_add(&bytes, (struct span){*item, strlen(*item) + 1});
	return draft_write(draft, path, buf_span(&bytes), false, err);
}

int draft_read_list(struct strvec *out, const char *folder, const char *path, struct error *err)
{
	AUTO_FREE char *file = xformat("%s/%s", folder, path);
	AUTO_BUF bytes = {0};

	if (file_read(&bytes, file, 1024 * MIB, err) < 0)
		return -1;
	for (struct span rest = buf_span(&bytes), item; span_next(&rest, '\0', &item);)
		strvec_adopt(out, span_dup(item));
	return 0;
}

/* Holds the folder at `path` as the previous one, and reads its labels, unless it is damaged. */
static void hold_previous(struct draft *draft, const char *path)
{
	if (cache_hold(&draft->previous, path) &&
	    (!seal_check(&(struct digest){0}, &strict_seal, path) ||
	     draft_read_list(&draft->previous_labels, path, LABELS_FILE, &(struct error){0}) < 0))
		cache_discard(&draft->previous);
}

/*
 * Build tools take a file of the same size and second for the same file. So each draft of a family is
 * stamped later than the last, and two versions of one path never share a time.
 */
static void find_previous(struct draft *draft, const struct draft_recipe *recipe)
{
	AUTO_STRVEC names = {0};
	AUTO_FREE char *latest = NULL;
	time_t latest_stamp = 0;

	folder_list(&names, recipe->store);
	EACH(name, &names) {
		AUTO_FREE char *labels = xformat("%s/%s/" LABELS_FILE, recipe->store, *name);
		struct stat info;

		if (starts_with(*name, recipe->family) && stat(labels, &info) == 0 &&
		    info.st_mtime > latest_stamp && info.st_mtime <= time(NULL)) {
			latest_stamp = info.st_mtime;
			replace(&latest, xformat("%s/%s", recipe->store, *name));
		}
	}
	draft->stamp = MAX(time(NULL) - STAMP_MARGIN_SECONDS, latest_stamp + 1);
	if (latest)
		hold_previous(draft, latest);
}

static void draft_release(struct draft *draft)
{
	cache_entry_release(&draft->previous);
	strvec_release(&draft->previous_labels);
	strvec_release(&draft->labels);
}

/* A sandbox may run as another user, whatever our umask was. */
static void make_world_readable(const char *folder)
{
	AUTO_WALK *walk = walk_start(folder, 0);

	for (const FTSENT *file; (file = walk_next(walk));) {
		mode_t wanted = file->fts_info == FTS_D ? 0755 : file->fts_info == FTS_F ? 0444 : 0;

		if (wanted && (file->fts_statp->st_mode & wanted) != wanted)
			chmod(file->fts_accpath, (file->fts_statp->st_mode | wanted) & 0777);
	}
}

/* A family makes one folder at a time, so that base and head share files even when asked for together. */
static int lock_family(const struct draft_recipe *recipe, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/.%s.lock", recipe->store, recipe->family);
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);

	if (fd < 0)
		return error_errno(err, ERROR_FATAL, "cannot open %s", path);
	while (fd >= 0 && fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0 && errno == EAGAIN)
		if (halt_sleep(recipe->halt, 0.005, err) < 0)
			close_indirect(&fd);
	return fd;
}

struct making {
	const struct draft_recipe *recipe;
	int family_lock; /* held until the new folder is in its place */
};

static int make_folder(void *context, const char *folder, struct error *err)
{
	struct making *making = context;
	AUTO(draft_release) struct draft draft = {.folder = folder};
	AUTO_FREE char *git = xformat("%s/.git", folder);

	making->family_lock = lock_family(making->recipe, err);
	if (making->family_lock < 0)
		return -1;
	find_previous(&draft, making->recipe);
	if (folder_make(git, err) < 0 || making->recipe->build(making->recipe->context, &draft, err) < 0)
		return -1;
	make_world_readable(folder);
	strvec_sort(&draft.labels);
	return draft_write_list(&draft, LABELS_FILE, &draft.labels, err);
}

int draft_obtain(struct cache_entry *out, struct digest *digest, const struct draft_recipe *recipe,
		 struct error *err)
{
	AUTO_FREE char *path = xformat("%s/%s-%s", recipe->store, recipe->family, recipe->key.hex);
	struct making making = {recipe, -1};
	struct seal_recipe sealed = {strict_seal, make_folder, &making, recipe->halt};
	int result = seal_obtain(out, digest, path, &sealed, err);

	close_indirect(&making.family_lock);
	return result;
}
