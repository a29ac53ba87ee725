#include "util/archive.h"

void archive_release(struct archive **archive)
{
	archive_free(TAKE(*archive));
}

static la_ssize_t append(struct archive *archive, void *out, const void *bytes, size_t len)
{
	(void)archive;
	buf_add(out, (struct span){bytes, len});
	return (la_ssize_t)len;
}

int archive_open_buf(struct archive *archive, struct buf *out)
{
	return archive_write_open(archive, out, NULL, append, NULL);
}

const char *archive_complaint(struct archive *archive)
{
	const char *complaint = archive_error_string(archive);

	return complaint ? complaint : "it ends early";
}
