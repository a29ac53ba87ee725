/* util/archive.h: the little that libarchive needs around it. */
#pragma once

#include "util/buf.h"

#include <archive.h>
#include <archive_entry.h>

#define AUTO_ARCHIVE AUTO(archive_release) struct archive

void archive_release(struct archive **archive);

/* Opens an archive for writing, so that its bytes are appended to `out`. Returns libarchive's status. */
int archive_open_buf(struct archive *archive, struct buf *out);

/* Why the last call failed. Never NULL. */
const char *archive_complaint(struct archive *archive);
