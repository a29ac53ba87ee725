/*
 * sandbox/guest/guest.h: the first process of a sandbox, of any kind.
 *
 * It stays privileged and runs nothing itself. For each job it starts a supervisor, which is process 1 of
 * new namespaces, lays out the workspace, starts the command without privileges, and reports what it did.
 */
#pragma once

#include "sandbox/protocol.h"

/* What becomes a command's root. */
#define JOB_ROOT "/root"

struct guest {
	bool is_machine; /* a microVM, whose kernel is ours alone */
	bool is_container;
	int channel, relay;
	struct config config;
	struct strvec private_proc; /* names in /proc that are not for commands */
};
