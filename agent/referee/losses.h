/* agent/referee/losses.h: what a fix does to the suite. */
#pragma once

#include "agent/lab/suite.h"

struct suite_ruling {
	bool checked; /* false with no suite, or with a red one that names no passing test */
	bool mended;  /* red on head, and green with the fix */
	char *broken; /* what the fix breaks, or NULL */
};

#define AUTO_SUITE_RULING AUTO(suite_ruling_release) struct suite_ruling

void suite_ruling_release(struct suite_ruling *ruling);

/* The run that decides is added to `runs`. */
int suite_judge_fix(struct suite *suite, const struct edits *fix, struct suite_ruling *out,
		    struct evidence *runs, struct error *err);
