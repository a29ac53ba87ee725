/*
 * project/environment/services/server.h: finds the program that serves a service, in the system or on
 * conda-forge.
 */
#pragma once

#include "project/draft.h"

/* The extension of PostgreSQL that a service's image comes with. */
struct extension {
	const char *image; /* a word of the image's name */
	const char *name;
	const char *conda, *debian; /* the packages; Debian's follows "postgresql-N-" */
	bool is_created;	    /* the image creates it in the database, where others only offer it */
};

/* NULL for a plain image. */
const struct extension *service_extension(const struct service *service);

/* The path of the system's best server for the service, or NULL. The caller frees it. */
char *server_installed(const struct stack_draft *draft, const struct service *service);

/*
 * Gives the sandbox a server, and returns its program: a path, or a name to look for on PATH. If there is
 * none, the result is NULL and the stack says what to install. The caller frees it.
 */
char *server_obtain(struct stack_draft *draft, const struct service *service);
