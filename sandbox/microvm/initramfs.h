/* sandbox/microvm/initramfs.h: the files that a microVM starts with. */
#pragma once

#include "sandbox/boot.h"

/*
 * Makes the archive, and lists in `exports` the folders that QEMU must export, tagged by their places.
 * A confined QEMU has the whole view in one folder. For any other, each folder of the host's is an export
 * of its own and the rest of the view is in the archive.
 */
int initramfs_make(struct buf *out, struct strvec *exports, const char *kernel, const struct boot_plan *plan,
		   bool confined, struct error *err);
