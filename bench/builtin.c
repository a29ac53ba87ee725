#include "bench/builtin.h"

#include "util/archive.h"
#include "util/embed.h"
#include "util/file.h"

EMBED(builtin_cases, BUILD_FOLDER "/bench/cases.tar.gz")

static int unreadable(struct archive *reader, struct error *err)
{
	return error_set(err, ERROR_FATAL, "cannot read the built-in cases: %s", archive_complaint(reader));
}

static int unpack_file(struct archive *reader, struct archive_entry *entry, const char *folder,
		       struct error *err)
{
	AUTO_FREE char *path = xformat("%s/%s", folder, archive_entry_pathname(entry));
	size_t size = (size_t)archive_entry_size(entry);
	AUTO_FREE char *bytes = xalloc(size + 1, 1);

	if (archive_read_data(reader, bytes, size) != (la_ssize_t)size)
		return unreadable(reader, err);
	return file_write(path, (struct span){bytes, size}, archive_entry_perm(entry), err);
}

int builtin_unpack(const char *folder, struct error *err)
{
	AUTO_ARCHIVE *reader = archive_read_new();
	struct archive_entry *entry;
	int status;

	archive_read_support_filter_gzip(reader);
	archive_read_support_format_tar(reader);
	if (archive_read_open_memory(reader, builtin_cases().data, builtin_cases().len) != ARCHIVE_OK)
		return unreadable(reader, err);
	while ((status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK)
		if (archive_entry_filetype(entry) == AE_IFREG && unpack_file(reader, entry, folder, err) < 0)
			return -1;
	return status == ARCHIVE_EOF ? 0 : unreadable(reader, err);
}
