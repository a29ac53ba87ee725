/* sandbox/guest/container.h: makes of a container what bubblewrap would have given the guest. */
#pragma once

#include "sandbox/guest/guest.h"

/*
 * Returns in a new process 1, which is root of new namespaces and has an empty file system with the
 * container's own at GUEST_IMAGE. The calling process stays behind to carry the channel and the relay, and
 * the container ends with it. If `spills`, the container's /tmp becomes GUEST_SPILL.
 */
int container_enter(struct guest *guest, bool spills, struct error *err);
