/* util/halt.h: tells long work to stop, on request or at a deadline. */
#pragma once

#include "util/error.h"

#include <stdatomic.h>

/* Whatever waits looks at its halt at least this often. */
#define HALT_POLL_MS 50

/* All zero never halts, nor does NULL. Halting a parent halts its children. */
struct halt {
	atomic_bool requested; /* any thread or signal handler may set it */
	double deadline;       /* on clock_seconds(); 0 for none */
	const struct halt *parent;
};

/* A monotonic clock. */
double clock_seconds(void);

/* Fails with ERROR_HALTED, saying why, once the work should stop. */
int halt_check(const struct halt *halt, struct error *err);

/* Sleeps, unless halted first. */
int halt_sleep(const struct halt *halt, double seconds, struct error *err);

/* Until the nearest deadline; infinite if there is none. */
double halt_seconds_left(const struct halt *halt);
