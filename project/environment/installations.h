/*
 * project/environment/installations.h: finds the system's copies of a tool, behind any shims. Programs are
 * given by their real paths, and only if a guest may see them.
 */
#pragma once

#include "project/environment/system.h"
#include "project/environment/toolchain.h"

/* The one at `path`, or NULL. The caller frees it, like the next two. */
char *installation_at(const struct toolchain *tool, const char *path, const struct system *system);

/* The one that the user's shell would run, or NULL. */
char *installation_default(const struct toolchain *tool, const struct system *system);

/* The newest that a version manager keeps under `name`, which may be partial ("3.12") or NULL; or NULL. */
char *installation_named(const struct toolchain *tool, const char *name, const struct system *system);

void installations_list(struct strvec *out, const struct toolchain *tool, const struct system *system);

/* What a program says that its version is, or NULL. The answer is cached. The caller frees it. */
char *installation_version(const struct toolchain *tool, const char *program, const struct system *system);

/* Adds to `mounts` what a guest needs to run `program`. False if it may not see it. */
bool installation_show(struct strvec *mounts, const struct toolchain *tool, const char *program,
		       const struct system *system);
