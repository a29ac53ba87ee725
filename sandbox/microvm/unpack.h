/* sandbox/microvm/unpack.h: reads compressed files and archives, whatever their method. */
#pragma once

#include "util/archive.h"
#include "util/error.h"

/* Appends the data of the archive's current entry. */
int unpack_entry(struct buf *out, struct archive *archive, struct error *err);

/* Appends `bytes`, decompressed if they are compressed. */
int unpack_bytes(struct buf *out, struct span bytes, struct error *err);

/* Opens the files of a Debian package for reading. `package` must outlive the archive. */
int unpack_package(struct archive **out, struct span package, struct error *err);

/* Fails with the archive's own complaint. */
int unpack_failed(struct archive *archive, struct error *err);
