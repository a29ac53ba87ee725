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

/*
 * Why bubblewrap cannot confine a program here; and why --sandbox bwrap, which needs more, would not work.
 * Each gives the cause and then the remedy, for the caller to free; or NULL. They run it to find out.
 */
char *bwrap_confinement_problem(void);
char *bwrap_sandbox_problem(void);

/* What to do to get this sandbox, such as "use --sandbox bwrap"; or NULL if it would not work here. */
const char *bwrap_offer(void);
