/*
 * project/environment/system.h: the programs and libraries that commands get, which are the host's or an
 * image's. Paths are spelled as a command sees them. The user's own settings come from host.h either way.
 */
#pragma once

#include "repo/repo.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"

/* Everything is borrowed. All zero is the host. */
struct system {
	const char *root;	  /* the image's folder, for util/root.h */
	const char *key;	  /* its digest */
	const struct strvec *env; /* its variables */
	/* Runs a command of the image's in a sandbox, and appends what it prints. */
	int (*run)(void *context, const char *command, const char *const *env, struct buf *out,
		   struct error *err);
	void *context;
	const struct repo *repo; /* of which no guest may be shown any part; stack_detect sets it */
};

/* For messages: "this machine" or "the image". */
const char *system_name(const struct system *system);

/* As getenv. An image's home is root's unless it says otherwise. */
const char *system_variable(const struct system *system, const char *name);

/* As host_path and host_read. */
char *system_path(const struct system *system, const char *pattern);
void system_read(struct buf *out, const struct system *system, const char *pattern);

bool system_has(const struct system *system, const char *path);
bool system_can_run(const struct system *system, const char *path);

/* Whether anything matches a glob, which may have braces. */
bool system_has_any(const struct system *system, const char *format, ...) PRINTF(2, 3);

/* The folders in which every command finds programs, as PATH has them. The caller frees it. */
char *system_search_path(const struct system *system);

/* The first program of this name in those folders, or NULL. The caller frees it. */
char *system_find_program(const struct system *system, const char *name);
bool system_has_program(const struct system *system, const char *name);

/* As host_show, for a path of the system's. A guest has all of an image already. */
bool system_show(struct strvec *mounts, const struct system *system, const char *path);

/* As host_show, unless the guest has that path of the host's already. */
bool system_show_host(struct strvec *mounts, const struct system *system, const char *path);
