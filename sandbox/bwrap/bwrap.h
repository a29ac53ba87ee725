/* sandbox/bwrap/bwrap.h: the guest in namespaces of the host's own kernel. */
#pragma once

#include "sandbox/boot.h"

int bwrap_check(struct error *err);
int bwrap_boot(struct boot *out, const struct boot_plan *plan, struct error *err);

/*
 * Begins a launch with bubblewrap and the options that leave a program nothing but the view, /proc and
 * /dev, as the given user. The microVM confines QEMU with it.
 */
int bwrap_begin(struct launch *launch, const struct view *view, size_t uid, size_t gid, struct error *err);

/* Whether bubblewrap is installed and allowed to make namespaces. It runs it to find out. */
bool bwrap_works(void);
