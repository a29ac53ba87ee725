/*
 * sandbox/guest/usage.h: measures a job through its /proc. An ordinary user cannot count on a cgroup, and
 * a limit on address space would break sanitizers and WebAssembly.
 */
#pragma once

#include "sandbox/sandbox.h"

/* Says which limit the job's processes are beyond, or is NULL. The caller frees it. */
char *usage_over_limit(const struct sandbox_limits *limits);

/* How many processes the kernel has ended for want of memory since it started. */
size_t usage_memory_kills(void);
