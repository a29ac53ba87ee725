/*
 * agent/lab/once.h: work that is tried once, however many threads need it, and whose failure is remembered.
 */
#pragma once

#include "util/error.h"

/* Initialise it with ONCE_START. */
struct once {
	pthread_mutex_t mutex;
	bool made;
	struct error problem; /* its kind is 0 if all went well */
};

#define ONCE_START ((struct once){PTHREAD_MUTEX_INITIALIZER})

/* The caller's own input plays no part in such work, so this never fails with ERROR_INPUT. */
int once_do(struct once *once, int (*work)(void *context, struct error *err), void *context,
	    struct error *err);
