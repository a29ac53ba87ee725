#include "sandbox/microvm/unpack.h"

#define ENTRY_LIMIT (512 * MIB)

int unpack_failed(struct archive *archive, struct error *err)
{
	return error_set(err, ERROR_FATAL, "cannot unpack: %s", archive_complaint(archive));
}

int unpack_entry(struct buf *out, struct archive *archive, struct error *err)
{
	while (out->len < ENTRY_LIMIT) {
		la_ssize_t got = archive_read_data(archive, buf_reserve(out, MIB), MIB);

		if (got <= 0)
			return got < 0 ? unpack_failed(archive, err) : 0;
		buf_set_len(out, out->len + (size_t)got);
	}
	return error_set(err, ERROR_FATAL, "cannot unpack a file of more than %zu MiB", ENTRY_LIMIT / MIB);
}

static int open_bytes(struct archive **out, int (*support_format)(struct archive *), struct span bytes,
		      struct error *err)
{
	*out = archive_read_new();
	archive_read_support_filter_gzip(*out);
	archive_read_support_filter_xz(*out);
	archive_read_support_filter_zstd(*out);
	support_format(*out);
	if (archive_read_open_memory(*out, bytes.data, bytes.len) != ARCHIVE_OK)
		return unpack_failed(*out, err);
	return 0;
}

int unpack_bytes(struct buf *out, struct span bytes, struct error *err)
{
	AUTO_ARCHIVE *archive = NULL;
	struct archive_entry *entry = NULL;

	if (open_bytes(&archive, archive_read_support_format_raw, bytes, err) < 0)
		return -1;
	if (archive_read_next_header(archive, &entry) != ARCHIVE_OK)
		return unpack_failed(archive, err);
	return unpack_entry(out, archive, err);
}

int unpack_package(struct archive **out, struct span package, struct error *err)
{
	AUTO_ARCHIVE *members = NULL;
	struct archive_entry *member = NULL;

	if (open_bytes(&members, archive_read_support_format_ar, package, err) < 0)
		return -1;
	while (archive_read_next_header(members, &member) == ARCHIVE_OK) {
		const char *name = archive_entry_pathname(member);
		/* A member is stored as it is, right after the header that was just read. */
		struct span rest = span_skip(package, (size_t)archive_filter_bytes(members, 0));

		if (name && starts_with(name, "data.tar"))
			return open_bytes(out, archive_read_support_format_tar,
					  span_head(rest, (size_t)archive_entry_size(member)), err);
	}
	return error_set(err, ERROR_FATAL, "it is not a Debian package");
}
