/* sandbox/guest/workspace.h: everything that a command can write to, within a limit on size. */
#pragma once

#include "sandbox/guest/guest.h"

/* Where a workspace has the files that were written to the project. */
#define WORKSPACE_CHANGES "changes/repo"

/* Where the order's workspace is, or will be. The caller frees it. */
char *workspace_path(const struct guest *guest, const struct order *order);

/* Makes it, with the folders repo, home, tmp, var and shm. It lasts as long as the mount namespace. */
int workspace_make(const struct guest *guest, const struct order *order, const char *path, struct error *err);

/* Makes the order's edits. Follows no link, so that none can lead out of the project. */
int workspace_edit(const struct guest *guest, const struct order *order, const char *path, struct error *err);

bool workspace_is_full(const char *path);

/* For what a workspace keeps in GUEST_SPILL, which has no size of its own and does not go by itself. */
size_t workspace_spilled(const char *path);
void workspace_remove_spill(const char *path);
