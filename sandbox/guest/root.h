/* sandbox/guest/root.h: the file system and the network that a command sees. */
#pragma once

#include "sandbox/guest/guest.h"

/* Once: the part of JOB_ROOT that all jobs share, which is read-only. */
int root_prepare(struct guest *guest, struct error *err);

/* In a job's new namespaces: the rest, with the writable folders of the workspace at `workspace`. */
int root_complete(const struct guest *guest, const char *workspace, struct error *err);
