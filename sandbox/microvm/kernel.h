/* sandbox/microvm/kernel.h: the guest's kernel and its drivers, taken from a distribution and cached. */
#pragma once

#include "util/cache.h"
#include "util/observer.h"

/* The files of a kernel's entry, beside a NAME.ko for each driver that is not built in. */
#define KERNEL_IMAGE "image"
#define KERNEL_DESCRIPTION "description"

struct driver {
	const char *name;
	bool essential; /* else only some kernels have it, as a part of another */
	bool for_disk;
};

/* In the order in which they load. The last has no name. */
extern const struct driver kernel_drivers[];

/* From the packages that ASSAY_KERNEL names; else the host's own, if it will do; else through apt. */
int kernel_obtain(struct cache_entry *out, const struct halt *halt, const struct observer *observer,
		  struct error *err);
