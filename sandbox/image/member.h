/* sandbox/image/member.h: reads one file of an image's archive, which is a tar file, compressed or not. */
#pragma once

#include "util/archive.h"
#include "util/halt.h"

/* Gives an archive whose current entry is that file. If there is none, `*out` stays NULL. */
int member_find(struct archive **out, const char *archive, const char *name, const struct halt *halt,
		struct error *err);

/* The same, but it must be there. */
int member_open(struct archive **out, const char *archive, const char *name, const struct halt *halt,
		struct error *err);

/* Appends the current entry, which must be as small as a manifest is. */
int member_read(struct buf *out, struct archive *archive, struct error *err);

/* Lets an archive be compressed in each way that the image formats allow. */
void member_allow_compression(struct archive *archive);

/* These fail with ERROR_INPUT: with the archive's own complaint; for passing IMAGE_LIMIT. */
int member_is_damaged(struct archive *archive, struct error *err);
int image_is_too_large(struct error *err);
