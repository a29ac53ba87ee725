/* sandbox/microvm/qemu.h: one attempt to boot a guest in QEMU. */
#pragma once

#include "sandbox/boot.h"

/* In a layer's entry: an ext4 image, which only guests read. */
#define LAYER_IMAGE "layer.ext4"

struct qemu {
	const char *program;
	const char *kernel; /* an entry from kernel_obtain */
	bool confined;	    /* inside bubblewrap */
	bool accelerated;
	double patience; /* as in struct boot */
};

int qemu_boot(struct boot *out, const struct qemu *qemu, const struct boot_plan *plan, struct error *err);
