/*
 * sandbox/stall.h: tells a boot that has hung from one that is only slow. A busy host stretches the time
 * that a boot takes, but not the processor time that it needs, so the judgement rests on the latter.
 */
#pragma once

#include <stdbool.h>

/* Set `patience`, and leave the rest zero. */
struct stall {
	double patience;    /* multiplies the limits; with 0 nothing counts as a stall */
	double since, used; /* when the program was last seen to work, and its processor time then */
};

/*
 * Takes the time and the program's processor time, in seconds. True once the program has lain idle for a
 * while, or has used many times what a boot needs. A negative `used` means that it is not known.
 */
bool stall_observe(struct stall *stall, double now, double used);
