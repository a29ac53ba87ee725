/* sandbox/guest/machine.h: what only a microVM needs, since there the guest is the whole system. */
#pragma once

#include "sandbox/guest/guest.h"

/* Loads the drivers and opens the channels. */
int machine_boot(struct guest *guest, struct error *err);

/* Seeds the random numbers, and mounts the host's folders and the layers. */
int machine_configure(const struct config *config, struct error *err);

/* Keeps files that are written here from looking older than those that the host just wrote. */
void machine_catch_up(size_t now_ns);
