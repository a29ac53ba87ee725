/* sandbox/guest/workspace.h: everything that a command can write to, on one file system of limited size. */
#pragma once

#include "sandbox/guest/guest.h"

/* Where a workspace has the files that were written to the project. */
#define WORKSPACE_CHANGES "repo.upper"

/* Where the order's workspace is, or will be. The caller frees it. */
char *workspace_path(const struct guest *guest, const struct order *order);

/* Makes it, with the folders repo, home, tmp, var and shm. It lasts as long as the mount namespace. */
int workspace_make(const struct guest *guest, const struct order *order, const char *path, struct error *err);

/* Makes the order's edits. Follows no link, so that none can lead out of the project. */
int workspace_edit(const struct guest *guest, const struct order *order, const char *path, struct error *err);

bool workspace_is_full(const char *path);
