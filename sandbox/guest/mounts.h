/* sandbox/guest/mounts.h: mounting, with errors that say what and where. */
#pragma once

#include "util/error.h"

/* Both make `target` first if it is missing. A bind brings along what is mounted below `source`. */
int mount_new(const char *type, const char *target, unsigned long flags, const char *options,
	      struct error *err);
int mount_bind(const char *source, const char *target, struct error *err);

/* The first is for that mount alone. The second takes in all below it, and needs Linux 5.12. */
int mount_make_read_only(const char *target, struct error *err);
int mount_make_all_read_only(const char *target, struct error *err);

/*
 * Both make the mount at `root` this process's root, for good, and enter `folder` in it. Podman's filter
 * refuses the first, which uses chroot. The second is slower, and cannot leave a microVM's first file system.
 */
int mount_enter(const char *root, const char *folder, struct error *err);
int mount_pivot(const char *root, const char *folder, struct error *err);

/* Writes a setting of the kernel's, at a path relative to the descriptor `folder`. -1 sets errno. */
int setting_write(int folder, const char *path, const char *format, ...) PRINTF(3, 4);
