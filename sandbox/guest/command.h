/* sandbox/guest/command.h: starts the untrusted command, confined to JOB_ROOT and without privileges. */
#pragma once

#include "sandbox/guest/guest.h"

#include <sys/types.h>

struct guest_command {
	pid_t pid;
	int output;  /* its stdout and stderr, not blocking */
	int renames; /* for renames_serve, or -1 */
};

/* Returns once the shell is running, so that a failure of ours never passes for the command's. */
int command_start(struct guest_command *out, const struct guest *guest, const struct order *order,
		  struct error *err);
