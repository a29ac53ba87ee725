/* sandbox/guest/mounts.h: mounting, with errors that say what and where. */
#pragma once

#include "util/error.h"

/* Both make `target` first if it is missing. A bind brings along what is mounted below `source`. */
int mount_new(const char *type, const char *target, unsigned long flags, const char *options,
	      struct error *err);
int mount_bind(const char *source, const char *target, struct error *err);

int mount_make_read_only(const char *target, struct error *err);

/* Writes a setting of the kernel's, at a path relative to the descriptor `folder`. -1 sets errno. */
int setting_write(int folder, const char *path, const char *format, ...) PRINTF(3, 4);
