/*
 * libarchive's own writer can only refuse a path that leads through a link, and layers do write through links
 * such as /lib. So each entry's folder is resolved as if the root were "/", and its last name never followed.
 */
#include "sandbox/image/apply.h"

#include "sandbox/image/member.h"
#include "util/file.h"
#include "util/path.h"
#include "util/root.h"

#include <search.h>

#define WHITEOUT ".wh."
#define OPAQUE ".wh..wh..opq"
#define LEAST_SIZE (4 * KIB)
#define DEEPEST 128

struct applier {
	const char *root;
	size_t *room;
	void *made; /* a tsearch tree of this layer's paths on the host, and of the folders above them */
};

static void applier_release(struct applier *applier)
{
	tdestroy(applier->made, free);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void note_made(struct applier *applier, struct span path)
{
	AUTO_FREE char *copy = span_dup(path);

	if (path.len <= strlen(applier->root) || tfind(copy, &applier->made, compare_paths))
		return;
	note_made(applier, path_folder(copy));
	tsearch(TAKE(copy), &applier->made, compare_paths);
}

static void hide_children(const struct applier *applier, const char *folder);

/* A whiteout hides only what lower layers have, wherever it stands in its own. */
static void hide(const struct applier *applier, const char *path)
{
	struct stat info;

	if (!tfind(path, &applier->made, compare_paths))
		folder_remove(path);
	else if (lstat(path, &info) == 0 && S_ISDIR(info.st_mode))
		hide_children(applier, path);
}

static void hide_children(const struct applier *applier, const char *folder)
{
	AUTO_STRVEC names = {0};

	folder_list(&names, folder);
	EACH(name, &names) {
		AUTO_FREE char *child = xformat("%s/%s", folder, *name);

		hide(applier, child);
	}
}

static bool is_dots(struct span name)
{
	return !name.len || span_is(name, ".") || span_is(name, "..");
}

/* Gives an entry's name as "/usr/bin/sh", or as "" for the root. */
static int normalise(struct buf *out, const char *name, struct error *err)
{
	size_t depth = 0;

	if (!name)
		return error_set(err, ERROR_INPUT, "one of its files has no name");
	for (struct span rest = span_of(name), part; span_next(&rest, '/', &part);) {
		struct span hidden = part;

		if (!part.len || span_is(part, "."))
			continue;
		if (is_dots(part) || (span_eat(&hidden, WHITEOUT) && is_dots(hidden)))
			return error_set(err, ERROR_INPUT, "its file %.200s lies outside the image", name);
		if (++depth > DEEPEST)
			return error_set(err, ERROR_INPUT, "its file %.200s lies more than %d folders deep",
					 name, DEEPEST);
		buf_printf(out, "/%.*s", SPAN_ARGS(part));
	}
	return 0;
}

static char *below(const char *folder, const char *name)
{
	return xformat("%s/%s", streq(folder, "/") ? "" : folder, name);
}

/* As root_resolve, but it first makes what is missing, also at the end of a link. */
static char *make_folder(struct applier *applier, struct span spelled)
{
	AUTO_FREE char *path = spelled.len ? span_dup(spelled) : xstrdup("/");
	AUTO_FREE char *real = root_resolve(applier->root, path);
	char target[PATH_MAX] = "";

	if (real || errno != ENOENT || !spelled.len)
		return TAKE(real);
	AUTO_FREE char *parent = make_folder(applier, path_folder(path));

	if (!parent || is_dots(span_of(path_name(path))))
		return parent ? root_resolve(applier->root, path) : NULL;
	real = below(parent, path_name(path));
	AUTO_FREE char *folder = xformat("%s%s", applier->root, real);

	if (readlink(folder, target, sizeof(target) - 1) > 0) {
		AUTO_FREE char *end = *target == '/' ? xstrdup(target) : below(parent, target);

		return make_folder(applier, span_of(end));
	}
	*applier->room -= MIN(*applier->room, LEAST_SIZE);
	if (mkdir(folder, 0) == 0 && chmod(folder, 0755) == 0)
		return TAKE(real);
	return errno == EEXIST ? root_resolve(applier->root, path) : NULL;
}

/* Where the file is on the host, with no link before its last name. NULL sets errno. The caller frees it. */
static char *locate(const char *root, const char *path)
{
	AUTO_FREE char *folder = xformat("%.*s/", SPAN_ARGS(path_folder(path)));
	AUTO_FREE char *real = root_resolve(root, folder);
	AUTO_FREE char *inside = real ? below(real, path_name(path)) : NULL;

	return inside ? xformat("%s%s", root, inside) : NULL;
}

static void apply_whiteout(const struct applier *applier, const char *path)
{
	AUTO_FREE char *marker = locate(applier->root, path);

	if (!marker)
		return;
	AUTO_FREE char *folder = span_dup(path_folder(marker));
	AUTO_FREE char *hidden = xformat("%s/%s", folder, path_name(path) + strlen(WHITEOUT));

	if (streq(path_name(path), OPAQUE))
		hide_children(applier, folder);
	else
		hide(applier, hidden);
}

/* What is wrong with the disk is no fault of the image's. */
static int cannot_make(const char *path, struct error *err)
{
	bool is_ours = errno == ENOSPC || errno == EDQUOT || errno == EIO || errno == EROFS;

	return error_errno(err, is_ours ? ERROR_FATAL : ERROR_INPUT, "cannot unpack its file %.200s", path);
}

static int make_hard_link(const char *root, const char *file, const char *path, const char *target,
			  struct error *err)
{
	AUTO_BUF original = {0};

	if (normalise(&original, target, err) < 0)
		return -1;
	AUTO_FREE char *source = locate(root, buf_text(&original));

	return !source || linkat(AT_FDCWD, source, AT_FDCWD, file, 0) < 0 ? cannot_make(path, err) : 0;
}

/* Python's bytecode counts only while its source keeps its time. */
static int make_file(const char *file, const char *path, struct archive *layer, struct archive_entry *entry,
		     struct error *err)
{
	AUTO_CLOSE int fd = open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct timespec time = {archive_entry_mtime(entry)};

	if (fd < 0)
		return cannot_make(path, err);
	if (archive_read_data_into_fd(layer, fd) != ARCHIVE_OK)
		return archive_errno(layer) == ENOSPC || archive_errno(layer) == EDQUOT
			       ? cannot_make(path, err)
			       : member_is_damaged(layer, err);
	if (fchmod(fd, (archive_entry_perm(entry) & 0755) | 0600) < 0 ||
	    futimens(fd, (struct timespec[]){time, time}) < 0)
		return cannot_make(path, err);
	return 0;
}

static int apply_entry(struct applier *applier, const char *path, struct archive *layer,
		       struct archive_entry *entry, struct error *err)
{
	AUTO_FREE char *folder = make_folder(applier, path_folder(path));
	AUTO_FREE char *file = folder ? locate(applier->root, path) : NULL;
	const char *hard = archive_entry_hardlink(entry), *symbolic = archive_entry_symlink(entry);
	bool is_folder = !hard && archive_entry_filetype(entry) == AE_IFDIR;
	struct stat old;

	if (!file)
		return cannot_make(path, err);
	note_made(applier, span_of(file));
	bool keeps_folder = lstat(file, &old) == 0 && S_ISDIR(old.st_mode) && is_folder;

	if (!keeps_folder)
		folder_remove(file);
	if (hard)
		return make_hard_link(applier->root, file, path, hard, err);
	if (archive_entry_filetype(entry) == AE_IFREG)
		return make_file(file, path, layer, entry, err);
	if (is_folder && ((!keeps_folder && mkdir(file, 0) < 0) ||
			  chmod(file, (archive_entry_perm(entry) & 0755) | 0700) < 0))
		return cannot_make(path, err);
	if (archive_entry_filetype(entry) == AE_IFLNK && symbolic && symlink(symbolic, file) < 0)
		return cannot_make(path, err);
	return 0;
}

int layer_apply(const char *root, struct archive *layer, size_t *room, const struct halt *halt,
		struct error *err)
{
	AUTO(applier_release) struct applier applier = {root, room};
	struct archive_entry *entry = NULL;

	for (int status; (status = archive_read_next_header(layer, &entry)) != ARCHIVE_EOF;) {
		AUTO_BUF path = {0};

		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return member_is_damaged(layer, err);
		size_t size = MAX((size_t)archive_entry_size(entry), LEAST_SIZE);

		if (size > *room)
			return image_is_too_large(err);
		*room -= size;
		if (halt_check(halt, err) < 0 || normalise(&path, archive_entry_pathname(entry), err) < 0)
			return -1;
		if (starts_with(path_name(buf_text(&path)), WHITEOUT))
			apply_whiteout(&applier, path.data);
		else if (path.len && apply_entry(&applier, path.data, layer, entry, err) < 0)
			return -1;
	}
	return 0;
}
