/* sandbox/guest/workspace.h: everything that a command can write to, within a limit on size. */
#pragma once

#include "sandbox/guest/guest.h"

/* Where a workspace has the files that were written to the project. */
#define WORKSPACE_CHANGES "changes/repo"

/* A folder of the workspace, and where a command finds it. */
struct workspace_area {
	const char *name, *path;
	bool is_layered; /* layers and builds lie under it; these areas come first */
};

/* Ends with an area that has no name. */
extern const struct workspace_area workspace_areas[];

/* The folder that holds what has been written to an area. The caller frees it. */
char *workspace_written(const char *path, const struct workspace_area *area);

/* Whether something lay at `name` in a layered area before anything was written there. */
bool workspace_has_below(const char *path, const struct workspace_area *area, const char *name);

/* Where the order's workspace is, or will be. The caller frees it. */
char *workspace_path(const struct guest *guest, const struct order *order);

/* Makes it, with the folders repo, home, tmp, var and shm. It lasts as long as the mount namespace. */
int workspace_make(const struct guest *guest, const struct order *order, const char *path, struct error *err);

/* Makes the order's edits and its decoy. Follows no link, so that none can lead out of the project. */
int workspace_edit(const struct guest *guest, const struct order *order, const char *path, struct error *err);

/* How many more bytes may be written before the workspace counts as full. */
size_t workspace_room(const char *path);

/* For what a workspace keeps in GUEST_SPILL, which has no size of its own and does not go by itself. */
size_t workspace_spilled(const char *path);
void workspace_remove_spill(const char *path);

/* As folder_list, for a folder that is open. */
void descriptor_list(struct strvec *out, int folder);
