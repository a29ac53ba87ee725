/*
 * New contents are first written to drafts beside their files, so a full disk fails before anything has
 * changed. Then the drafts are renamed into place, while each old file waits under a spare name in case a
 * later rename fails. Every path is walked one folder at a time, following no link.
 */
#include "patch/disk.h"

#include "patch/patch.h"
#include "patch/paths.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"

#include <signal.h>

#define FILE_LIMIT (256 * MIB)

struct step {
	const struct edit *edit;
	struct stat old;
	char *draft, *spare; /* names in the file's folder, while they exist */
	bool placed;
};

struct transaction {
	int root;
	struct step *items;
	size_t len;
	struct strvec folders; /* those that we made, outermost first */
	struct digest name;
};

/* Opens the folder that holds `path`. With `made`, it makes missing folders and lists them there. */
static int open_parent(int root, const char *path, struct strvec *made)
{
	int folder = fcntl(root, F_DUPFD_CLOEXEC, 0);

	for (struct span rest = path_folder(path), part; folder >= 0 && span_next(&rest, '/', &part);) {
		AUTO_CLOSE int outer = folder;
		AUTO_FREE char *name = span_dup(part);
		int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

		folder = openat(outer, name, flags);
		if (folder < 0 && errno == ENOENT && made && mkdirat(outer, name, 0777) == 0) {
			strvec_pushf(made, "%.*s", (int)(part.data + part.len - path), path);
			folder = openat(outer, name, flags);
		}
	}
	return folder;
}

/* Leaves `*fd` alone if nothing is there. */
static int open_file(int *fd, struct stat *info, int root, const char *given, struct error *err)
{
	AUTO_FREE char *path = NULL;

	if (path_confine(&path, span_of(given), err) < 0)
		return -1;
	AUTO_CLOSE int folder = open_parent(root, path, NULL);

	if (folder < 0 || fstatat(folder, path_name(path), info, AT_SYMLINK_NOFOLLOW) < 0) {
		if (errno == ENOTDIR || errno == ELOOP)
			return error_set(err, ERROR_INPUT,
					 "%s leads through a link or a file; name the real path", path);
		return errno == ENOENT ? 0 : error_errno(err, ERROR_INPUT, "cannot read %s", path);
	}
	if (!S_ISREG(info->st_mode))
		return error_set(err, ERROR_INPUT, "%s is %s; only regular files can be patched", path,
				 S_ISLNK(info->st_mode)	  ? "a symbolic link"
				 : S_ISDIR(info->st_mode) ? "a folder"
							  : "a special file");
	if ((size_t)info->st_size > FILE_LIMIT)
		return error_set(err, ERROR_INPUT, "%s is larger than the limit of %zu MiB", path,
				 FILE_LIMIT / MIB);
	*fd = openat(folder, path_name(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	return *fd < 0 ? error_errno(err, ERROR_INPUT, "cannot read %s", path) : 0;
}

static int open_root(const char *root, struct error *err)
{
	int fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return fd >= 0 ? fd : error_errno(err, ERROR_INPUT, "cannot open the folder %s", root);
}

static int read_below(void *root, const char *path, struct content *out, struct error *err)
{
	AUTO_CLOSE int fd = -1;
	struct stat info;

	if (open_file(&fd, &info, *(int *)root, path, err) < 0)
		return -1;
	if (fd < 0)
		return 0;
	out->exists = true;
	out->executable = info.st_mode & S_IXUSR;
	buf_reserve(&out->bytes, (size_t)info.st_size);
	return fd_read_all(&out->bytes, fd, path, FILE_LIMIT, err);
}

int disk_read(struct content *out, const char *root, const char *path, struct error *err)
{
	AUTO_CLOSE int fd = open_root(root, err);

	return fd < 0 ? -1 : read_below(&fd, path, out, err);
}

int disk_plan(struct edits *out, const char *root, struct span patch, struct error *err)
{
	AUTO_CLOSE int fd = open_root(root, err);

	return fd < 0 ? -1 : v4a_plan(out, patch, &(struct patch_source){read_below, &fd}, err);
}

/* Piece by piece, since fresh memory for a second copy costs more than the reading. */
static bool holds(int fd, const struct stat *info, const struct content *content)
{
	struct span rest = buf_span(&content->bytes);
	char piece[32 * KIB];
	ssize_t got;

	if (fd < 0 || !content->exists)
		return fd < 0 && !content->exists;
	while ((got = read(fd, piece, sizeof(piece))) > 0 &&
	       span_equal(span_head(rest, (size_t)got), (struct span){piece, (size_t)got}))
		rest = span_skip(rest, (size_t)got);
	return !got && !rest.len && content->executable == !!(info->st_mode & S_IXUSR);
}

static int verify(int root, struct step *step, struct error *err)
{
	AUTO_CLOSE int fd = -1;

	if (open_file(&fd, &step->old, root, step->edit->path, err) < 0)
		return -1;
	if (!holds(fd, &step->old, &step->edit->before))
		return error_set(err, ERROR_INPUT, "%s has changed since the patch was checked; try again",
				 step->edit->path);
	return 0;
}

static char *passing_name(const struct transaction *transaction, const struct step *step, const char *use)
{
	return xformat(".assay-%.12s-%td.%s", transaction->name.hex, step - transaction->items, use);
}

/* Gives the draft the owner, where we may, and the mode of the file that it stands in for. */
static int inherit(int fd, const struct stat *old, bool executable)
{
	mode_t mode = old->st_mode & 07777;

	if (executable != !!(mode & S_IXUSR))
		mode = executable ? mode | S_IXUSR | (mode & 0044) >> 2 : mode & ~(mode_t)0111;
	if (fchown(fd, old->st_uid, old->st_gid) < 0)
		mode &= ~(mode_t)(S_ISUID | S_ISGID);
	return fchmod(fd, mode);
}

/* This and `commit` return -1 with errno set. */
static int stage(struct transaction *transaction, struct step *step, const struct step *origin)
{
	const struct content *content = &step->edit->after;
	bool inherits = origin->edit->before.exists;
	AUTO_CLOSE int folder = open_parent(transaction->root, step->edit->path, &transaction->folders);
	AUTO_FREE char *draft = passing_name(transaction, step, "new");

	if (folder < 0)
		return -1;
	AUTO_CLOSE int fd = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				   inherits		 ? 0600
				   : content->executable ? 0777
							 : 0666);

	if (fd < 0)
		return -1;
	step->draft = TAKE(draft);
	if (fd_write_all(fd, buf_span(&content->bytes)) < 0 ||
	    (inherits && inherit(fd, &origin->old, content->executable) < 0))
		return -1;
	return close(dup(fd)); /* a network file system reports a failed write only now */
}

static int commit(struct transaction *transaction, struct step *step)
{
	const char *name = path_name(step->edit->path);
	AUTO_CLOSE int folder = open_parent(transaction->root, step->edit->path, NULL);
	AUTO_FREE char *spare = passing_name(transaction, step, "old");
	bool replaces = step->edit->before.exists;

	if (folder < 0)
		return -1;
	if (replaces) {
		/* A second link, where the file system has them, means that the name is never missing. */
		if ((!step->draft || linkat(folder, name, folder, spare, 0) < 0) &&
		    renameat(folder, name, folder, spare) < 0)
			return -1;
		step->spare = TAKE(spare);
	}
	if (!step->draft)
		return 0;
	if (renameat2(folder, step->draft, folder, name, replaces ? 0 : RENAME_NOREPLACE) < 0 &&
	    (errno != EINVAL || renameat(folder, step->draft, folder, name) < 0))
		return -1;
	replace(&step->draft, NULL);
	step->placed = true;
	return 0;
}

static int run(struct transaction *transaction, const struct edits *edits, struct error *err)
{
	AUTO_FREE const struct edit **partners = paths_pair_moves(edits);

	EACH(step, transaction)
		if (verify(transaction->root, step, err) < 0)
			return -1;
	EACH(step, transaction) {
		const struct edit *source = partners[step - transaction->items];
		const struct step *origin = source ? &transaction->items[source - edits->items] : step;

		if (step->edit->after.exists && stage(transaction, step, origin) < 0)
			return error_errno(err, ERROR_FATAL, "cannot write %s", step->edit->path);
	}
	EACH(step, transaction)
		if ((step->draft || step->edit->before.exists) && commit(transaction, step) < 0)
			return error_errno(err, ERROR_FATAL, "cannot replace %s", step->edit->path);
	return 0;
}

/* Removes a step's passing files. With `failure`, it first undoes the step, or says there that it cannot. */
static void settle(int root, struct step *step, struct error *failure)
{
	AUTO_FREE char *draft = TAKE(step->draft);
	AUTO_FREE char *spare = TAKE(step->spare);
	AUTO_CLOSE int folder =
		draft || spare || step->placed ? open_parent(root, step->edit->path, NULL) : -1;
	const char *name = path_name(step->edit->path);

	if (draft)
		unlinkat(folder, draft, 0);
	if (failure && spare && renameat(folder, spare, folder, name) < 0)
		error_format(failure, ERROR_FATAL, "%s; the old %s is beside it as %s", failure->message,
			     step->edit->path, spare);
	else if (spare)
		unlinkat(folder, spare, 0);
	else if (failure && step->placed)
		unlinkat(folder, name, 0);
}

static void remove_folders(const struct transaction *transaction)
{
	for (size_t i = transaction->folders.len; i--;) {
		const char *path = transaction->folders.items[i];
		AUTO_CLOSE int parent = open_parent(transaction->root, path, NULL);

		unlinkat(parent, path_name(path), AT_REMOVEDIR);
	}
}

int disk_apply(const char *root, const struct edits *edits, struct error *err)
{
	AUTO_CLOSE int fd = open_root(root, err);
	AUTO_FREE struct step *steps = xalloc(edits->len, sizeof(*steps));
	struct transaction transaction = {
		.root = fd, .items = steps, .len = edits->len, .name = digest_random()};
	sigset_t all, previous;

	if (fd < 0)
		return -1;
	for (size_t i = 0; i < edits->len; i++)
		steps[i].edit = &edits->items[i];
	/* An interrupt waits until the tree is whole again, one way or the other. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &previous);
	int status = run(&transaction, edits, err);

	EACH(step, &transaction)
		settle(fd, step, status < 0 ? err : NULL);
	if (status < 0)
		remove_folders(&transaction);
	strvec_release(&transaction.folders);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return status;
}
