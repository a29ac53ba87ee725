#include "repo/draft.h"

#include "util/file.h"
#include "util/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEAL_FILE ".git/assay-seal"
#define SEAL_FORMAT "format 1 "
/* A damaged entry that someone still holds cannot be removed, so its successor takes the next name. */
#define GENERATIONS 16
/* How far back new files are dated, so that neither a guest's clock nor a run of drafts overtakes them. */
#define STAMP_MARGIN_SECONDS 600

static void open_to_all(const FTSENT *file)
{
	mode_t *mode = &file->fts_statp->st_mode, wanted = S_ISDIR(*mode) ? 0755 : 0444;

	if ((*mode & wanted) != wanted && chmod(file->fts_accpath, (*mode | wanted) & 0777) == 0)
		*mode = (*mode & S_IFMT) | ((*mode | wanted) & 0777);
}

static struct digest measure(const char *folder, struct span labels, bool sealing)
{
	AUTO_WALK *walk = walk_start(folder, WALK_SORTED);
	struct hasher hasher = hasher_start();

	hasher_add(&hasher, labels);
	for (const FTSENT *file; (file = walk_next(walk));) {
		const char *path = file->fts_path + strlen(folder);
		const struct stat *info = file->fts_statp;
		int64_t facts[4] = {0};

		if (file->fts_info == FTS_DP || streq(path, "/" SEAL_FILE))
			continue;
		if (sealing && (file->fts_info == FTS_D || file->fts_info == FTS_F))
			open_to_all(file);
		if (file->fts_info == FTS_D)
			facts[0] = info->st_mode;
		else if (file->fts_info == FTS_F || file->fts_info == FTS_SL)
			memcpy(facts,
			       (int64_t[]){info->st_mode, info->st_size, info->st_mtim.tv_sec,
					   info->st_mtim.tv_nsec},
			       sizeof(facts));
		hasher_add(&hasher, span_of(path));
		hasher_add(&hasher, (struct span){(const char *)facts, sizeof(facts)});
	}
	return hasher_finish(&hasher);
}

/* `labels` may be NULL. */
static bool is_intact(const char *folder, struct digest *seal, struct strvec *labels)
{
	AUTO_FREE char *path = xformat("%s/" SEAL_FILE, folder);
	AUTO_BUF text = {0};
	struct span first, label;

	if (file_read(&text, path, 1024 * MIB, &(struct error){0}) < 0)
		return false;
	struct span rest = buf_span(&text);

	if (!span_next(&rest, '\n', &first) || !span_eat(&first, SEAL_FORMAT))
		return false;
	*seal = measure(folder, rest, false);
	if (!span_is(first, seal->hex))
		return false;
	while (labels && span_next(&rest, '\0', &label))
		strvec_adopt(labels, span_dup(label));
	return true;
}

bool draft_borrow(struct draft *draft, const char *path, const char *label)
{
	strvec_push(&draft->labels, label);
	if (!strvec_sorted_has(&draft->offered, label))
		return false;
	AUTO_FREE char *to = xformat("%s/%s", draft->folder, path);

	return linkat(draft->lender.lock, path, AT_FDCWD, to, 0) == 0;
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

/*
 * Build tools take a file of the same size and second for the same file. So each draft of a family is
 * stamped later than the last, and two versions of one path never share a time.
 */
static void find_lender(struct draft *draft, const struct sealed_recipe *recipe)
{
	AUTO_STRVEC names = {0};
	AUTO_FREE char *latest = NULL;
	time_t latest_stamp = 0;

	folder_list(&names, recipe->store);
	EACH(name, &names) {
		AUTO_FREE char *seal = xformat("%s/%s/" SEAL_FILE, recipe->store, *name);
		struct stat info;

		if (starts_with(*name, recipe->family) && stat(seal, &info) == 0 &&
		    info.st_mtime > latest_stamp && info.st_mtime <= time(NULL)) {
			latest_stamp = info.st_mtime;
			replace(&latest, xformat("%s/%s", recipe->store, *name));
		}
	}
	draft->stamp = MAX(time(NULL) - STAMP_MARGIN_SECONDS, latest_stamp + 1);
	if (latest && cache_hold(&draft->lender, latest) &&
	    !is_intact(latest, &(struct digest){0}, &draft->offered))
		cache_discard(&draft->lender);
}

static void draft_release(struct draft *draft)
{
	cache_entry_release(&draft->lender);
	strvec_release(&draft->offered);
	strvec_release(&draft->labels);
}

struct making {
	const struct sealed_recipe *recipe;
	struct digest *seal;
	bool made;
};

static int make_entry(void *context, const char *folder, struct error *err)
{
	struct making *making = context;
	AUTO(draft_release) struct draft draft = {.folder = folder};
	AUTO_FREE char *git = xformat("%s/.git", folder);
	AUTO_BUF labels = {0};
	AUTO_BUF text = {0};

	find_lender(&draft, making->recipe);
	if (folder_make(git, err) < 0 || making->recipe->build(making->recipe->context, &draft, err) < 0)
		return -1;
	strvec_sort(&draft.labels);
	EACH(label, &draft.labels)
		buf_add(&labels, (struct span){*label, strlen(*label) + 1});
	*making->seal = measure(folder, buf_span(&labels), true);
	making->made = true;
	buf_printf(&text, SEAL_FORMAT "%s\n", making->seal->hex);
	buf_add(&text, buf_span(&labels));
	return draft_write(&draft, SEAL_FILE, buf_span(&text), false, err);
}

/* One draft of a family at a time: base and head, asked for together, then share their files. */
static int wait_for_family(const struct sealed_recipe *recipe, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/.%s.lock", recipe->store, recipe->family);

	if (folder_make(recipe->store, err) < 0)
		return error_set(err, ERROR_FATAL, "%s; set XDG_CACHE_HOME to a folder with room",
				 err->message);
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);

	if (fd < 0)
		return error_errno(err, ERROR_FATAL, "cannot open %s", path);
	while (fd >= 0 && fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0 && errno == EAGAIN)
		if (halt_sleep(recipe->halt, 0.005, err) < 0)
			close_indirect(&fd);
	return fd;
}

int sealed_obtain(struct cache_entry *out, struct digest *seal, const struct sealed_recipe *recipe,
		  struct error *err)
{
	for (int attempt = 0; attempt < 2 * GENERATIONS; attempt++) {
		AUTO_FREE char *path =
			xformat("%s/%s-%s-%d", recipe->store, recipe->family, recipe->key.hex, attempt / 2);
		struct making making = {.recipe = recipe, .seal = seal};

		if (!cache_hold(out, path)) {
			AUTO_CLOSE int turn = wait_for_family(recipe, err);

			if (turn < 0 || cache_obtain(out, path, make_entry, &making, recipe->halt, err) < 0)
				return -1;
		}
		if (making.made || is_intact(path, seal, NULL))
			return 0;
		cache_discard(out);
	}
	return error_set(err, ERROR_FATAL, "something keeps changing %s; remove it", recipe->store);
}
