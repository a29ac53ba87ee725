/* patch/disk.h: patches a folder on disk: all or nothing, inside the folder and out of .git. */
#pragma once

#include "util/edits.h"
#include "util/error.h"

/* v4a_plan against the files below `root`. */
int disk_plan(struct edits *out, const char *root, struct span patch, struct error *err);

/* What is at `path` below `root`, following no link, as a patch_source reads it. */
int disk_read(struct content *out, const char *root, const char *path, struct error *err);

/* Writes the edits, keeping modes. Fails, with nothing changed, if a file is not as `before` has it. */
int disk_apply(const char *root, const struct edits *edits, struct error *err);
