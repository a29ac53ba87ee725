/* agent/referee/losses.h: what a fix does to the suite. */
#pragma once

#include "agent/lab/suites.h"

struct suite_ruling {
	bool checked; /* false with no suite, or with a red one that names no passing test */
	bool mended; /* one is red on head and green with the fix, and none that the change broke stays red */
	char *broken; /* what the fix breaks, or NULL */
};

#define AUTO_SUITE_RULING AUTO(suite_ruling_release) struct suite_ruling

void suite_ruling_release(struct suite_ruling *ruling);

/* Tries the suites in use, and any other that the fix concerns. The runs that decide are added to `runs`. */
int suites_judge_fix(struct suites *suites, const struct edits *fix, struct suite_ruling *out,
		     struct evidence *runs, struct error *err);
