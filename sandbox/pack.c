#include "sandbox/pack.h"

#include "sandbox/wire.h"
#include "util/file.h"
#include "util/path.h"

#define PIECE (4 * MIB)

/* A folder has one before its content and one after, which sets its time. A large file has several. */
struct pack_entry {
	char *path; /* empty for the root, and else with a slash at its start */
	size_t mode, seconds, nanoseconds, offset;
	struct buf content;
};

#define AUTO_PACK_ENTRY AUTO(pack_entry_release) struct pack_entry

static void pack_entry_release(struct pack_entry *entry)
{
	free(entry->path);
	buf_release(&entry->content);
}

static void wire_entry(struct wire *wire, struct pack_entry *entry)
{
	wire_text(wire, &entry->path);
	wire_number(wire, &entry->mode);
	wire_number(wire, &entry->seconds);
	wire_number(wire, &entry->nanoseconds);
	wire_number(wire, &entry->offset);
	wire_bytes(wire, &entry->content);
}

struct pack pack_start(const char *root)
{
	return (struct pack){walk_start(root, WALK_FOLLOW_ROOT), strlen(root)};
}

void pack_release(struct pack *pack)
{
	walk_release(&pack->walk);
	*pack = (struct pack){0};
}

void pack_one(struct buf *out, mode_t mode, struct span content)
{
	AUTO_PACK_ENTRY entry = {.mode = mode, .seconds = (size_t)time(NULL)};

	buf_add(&entry.content, content);
	wire_entry(&(struct wire){.out = out}, &entry);
}

/* Returns how many bytes it read, or -1 with errno set. */
static ssize_t read_content(struct pack_entry *entry, const FTSENT *file)
{
	size_t wanted = MIN((size_t)file->fts_statp->st_size - entry->offset, PIECE);

	if (S_ISDIR(entry->mode))
		return 0;
	if (S_ISLNK(entry->mode))
		return readlink(file->fts_path, buf_reserve(&entry->content, PATH_MAX), PATH_MAX);
	AUTO_CLOSE int fd = open(file->fts_path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -1 : pread(fd, buf_reserve(&entry->content, wanted), wanted, (off_t)entry->offset);
}

static int add_entry(struct buf *out, struct pack *pack, const FTSENT *file, struct error *err)
{
	const struct stat *info = file->fts_statp;
	AUTO_PACK_ENTRY entry = {xstrdup(file->fts_path + pack->root_len), info->st_mode,
				 (size_t)info->st_mtim.tv_sec, (size_t)info->st_mtim.tv_nsec,
				 TAKE(pack->offset)};
	ssize_t got = read_content(&entry, file);

	if (got < 0)
		return errno == EACCES ? 0 : error_errno(err, ERROR_FATAL, "cannot read %s", file->fts_path);
	if (got)
		buf_set_len(&entry.content, (size_t)got);
	if (got && S_ISREG(info->st_mode) && entry.offset + (size_t)got < (size_t)info->st_size) {
		pack->file = file;
		pack->offset = entry.offset + (size_t)got;
	}
	wire_entry(&(struct wire){.out = out}, &entry);
	return 0;
}

int pack_next(struct buf *out, struct pack *pack, struct error *err)
{
	for (size_t start = out->len; out->len - start < PIECE;) {
		const FTSENT *file = pack->file ? TAKE(pack->file) : walk_next(pack->walk);

		if (!file)
			return 0;
		if (file->fts_info == FTS_NS && file->fts_errno != EACCES)
			return error_set(err, ERROR_FATAL, "cannot open %s: %s", file->fts_path,
					 strerror(file->fts_errno));
		bool is_packed = file->fts_info == FTS_D || file->fts_info == FTS_DP ||
				 file->fts_info == FTS_F || file->fts_info == FTS_SL;

		if (is_packed && add_entry(out, pack, file, err) < 0)
			return -1;
	}
	return 0;
}

/* Whoever unpacks has the capabilities to write whatever the modes say. Returns -1 with errno set. */
static int make_entry(const char *path, const struct pack_entry *entry)
{
	mode_t permissions = entry->mode & ACCESSPERMS;

	if (S_ISLNK(entry->mode))
		return symlink(buf_text(&entry->content), path);
	if (S_ISDIR(entry->mode))
		return mkdir(path, permissions) < 0 && errno != EEXIST ? -1 : 0;
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, permissions);

	if (fd < 0 || (entry->offset && lseek(fd, (off_t)entry->offset, SEEK_SET) < 0))
		return -1;
	return fd_write_all(fd, buf_span(&entry->content));
}

int pack_unpack(const char *root, struct span piece, struct error *err)
{
	AUTO_FREE char *parent = span_dup(path_folder(root));

	if (folder_make(parent, err) < 0)
		return -1;
	for (struct wire wire = {.in = piece}; wire.in.len;) {
		AUTO_PACK_ENTRY entry = {0};

		wire_entry(&wire, &entry);
		if (wire.broken)
			return error_set(err, ERROR_FATAL, "cannot read the files for %s", root);
		AUTO_FREE char *path = xformat("%s%s", root, entry.path);
		struct timespec time = {(time_t)entry.seconds, (long)entry.nanoseconds};

		if (make_entry(path, &entry) < 0 ||
		    utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW) < 0)
			return error_errno(err, ERROR_FATAL, "cannot write %s", path);
	}
	return 0;
}
