/* util/libgit2.h: starts libgit2, and reports its failures. */
#pragma once

#include "util/error.h"

/* Call this before any function of libgit2's, from any thread. The first call takes some milliseconds. */
void libgit2_start(void);

/* "what failed: libgit2's reason" as an ERROR_FATAL. Returns -1. */
int libgit2_failure(struct error *err, const char *what);
