/* project/environment/host.h: the user's own files, and which of them a guest may see. */
#pragma once

#include "repo/repo.h"

#define HOST_CONFIG "${XDG_CONFIG_HOME:-~/.config}"

/* The value of the first of these variables that is set and not empty, or NULL. */
const char *host_variable(const char *const *names);

/*
 * Spells out a path that starts with "~", "$NAME" or "${NAME:-other start}". NULL if it needs a variable
 * that is not set. The caller frees it.
 */
char *host_path(const char *pattern);

/* Appends the text of the file that host_path names, if it can be read. */
void host_read(struct buf *out, const char *pattern);

/*
 * Adds an absolute path to `mounts`, unless one of them holds it. False, with nothing added, if it does
 * not exist or would show the home, a folder there in which credentials are kept, or any of the repository.
 */
bool host_show(struct strvec *mounts, const char *path, const struct repo *repo);
