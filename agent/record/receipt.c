#include "agent/record/receipt.h"

#include "agent/record/trail.h"
#include "util/archive.h"
#include "util/cache.h"
#include "util/file.h"

/* On all that a receipt unpacks to. */
#define RECEIPT_LIMIT (256 * MIB)

static int complain(struct archive *archive, const char *verb, const char *path, struct error *err)
{
	return error_set(err, ERROR_INPUT, "cannot %s the receipt %s: %s", verb, path,
			 archive_complaint(archive));
}

static int add_file(struct archive *archive, const char *name, struct span bytes, struct error *err)
{
	struct archive_entry *entry = archive_entry_new();

	archive_entry_copy_pathname(entry, name);
	archive_entry_set_mode(entry, AE_IFREG | 0644);
	archive_entry_set_size(entry, (la_int64_t)bytes.len);
	archive_entry_set_mtime(entry, time(NULL), 0);
	bool failed = archive_write_header(archive, entry) < ARCHIVE_WARN ||
		      archive_write_data(archive, bytes.data, bytes.len) < 0;

	archive_entry_free(entry);
	return failed ? complain(archive, "write", name, err) : 0;
}

static int add_tree(struct archive *archive, const char *path, const char *name, struct error *err)
{
	AUTO_STRVEC children = {0};
	AUTO_BUF bytes = {0};

	folder_list(&children, path);
	if (!children.len) {
		if (file_read(&bytes, path, RECEIPT_LIMIT, err) < 0)
			return -1;
		return add_file(archive, name, buf_span(&bytes), err);
	}
	EACH(child, &children) {
		AUTO_FREE char *child_path = xformat("%s/%s", path, *child);
		AUTO_FREE char *child_name = xformat("%s/%s", name, *child);

		if (add_tree(archive, child_path, child_name, err) < 0)
			return -1;
	}
	return 0;
}

int receipt_write(const char *path, const struct record *record, struct span trail, struct error *err)
{
	AUTO(cache_discard) struct cache_entry scratch = {0};
	AUTO_BUF packed = {0};
	AUTO_ARCHIVE *archive = archive_write_new();

	/* Saved afresh, since a dismissal may have changed the verdicts and the fix. */
	if (cache_scratch(&scratch, err) < 0)
		return -1;
	AUTO_FREE char *folder = xformat("%s/run", scratch.path);

	archive_write_set_format_gnutar(archive);
	archive_write_add_filter_gzip(archive);
	archive_write_set_bytes_in_last_block(archive, 1);
	if (archive_open_buf(archive, &packed) != ARCHIVE_OK)
		return complain(archive, "write", path, err);
	if (record_save(record, folder, err) < 0 || add_tree(archive, folder, "receipt", err) < 0 ||
	    add_file(archive, "receipt/" TRAIL_NAME, trail, err) < 0)
		return -1;
	if (archive_write_close(archive) != ARCHIVE_OK)
		return complain(archive, "write", path, err);
	return file_write(path, buf_span(&packed), 0644, err);
}

bool receipt_is(const char *path)
{
	struct stat info;
	char magic[2];

	/* Opening a pipe just to look would cost its writer a reader. */
	if (stat(path, &info) < 0 || !S_ISREG(info.st_mode))
		return false;
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && read(fd, magic, sizeof(magic)) == 2 && memcmp(magic, "\x1f\x8b", 2) == 0;
}

static bool is_named(struct archive_entry *entry, const char *name)
{
	struct span rest = span_of(archive_entry_pathname(entry)), folder;

	return span_is(rest, name) || (span_next(&rest, '/', &folder) && span_is(rest, name));
}

int receipt_read(struct buf *out, const char *path, const char *name, struct error *err)
{
	AUTO_ARCHIVE *archive = archive_read_new();
	struct archive_entry *entry = NULL;
	int status;

	archive_read_support_filter_gzip(archive);
	archive_read_support_format_tar(archive);
	if (archive_read_open_filename(archive, path, 64 * KIB) != ARCHIVE_OK)
		return complain(archive, "read", path, err);
	while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || status == ARCHIVE_WARN) {
		size_t size = (size_t)archive_entry_size(entry);

		if (size > RECEIPT_LIMIT || (size_t)archive_filter_bytes(archive, 0) + size > RECEIPT_LIMIT)
			return error_set(err, ERROR_INPUT,
					 "the receipt %s holds more than the limit of %zu MiB", path,
					 RECEIPT_LIMIT / MIB);
		if (!is_named(entry, name))
			continue;
		if (archive_read_data(archive, buf_reserve(out, size), size) != (la_ssize_t)size)
			return complain(archive, "read", path, err);
		buf_set_len(out, out->len + size);
		return 0;
	}
	if (status != ARCHIVE_EOF)
		return complain(archive, "read", path, err);
	return error_set(err, ERROR_INPUT, "%s holds no %s; make a receipt with `assay show --export FILE`",
			 path, name);
}
