/* agent/referee/losses.h: what a fix does to the suite. */
#pragma once

#include "agent/lab/suites.h"
#include "agent/referee/riders.h"

struct suite_ruling {
	bool checked; /* false with no suite, or with a red one that names no passing test */
	bool mended; /* one is red on head and green with the fix, and none that the change broke stays red */
	bool out_of_time;     /* one met its time limit both on head and with the fix */
	char *broken;	      /* what the fix breaks, or NULL */
	struct evidence runs; /* that decide */
};

void suite_ruling_release(struct suite_ruling *ruling);

/*
 * Tries the fix on each of the suites, which may be narrowed. Riders cannot count against the fix, but they
 * could hide what it breaks. So give them only with a fix that has passed its affected tests without them.
 */
int suites_judge_fix(struct suite_ruling *out, const struct suite_list *suites, const struct edits *fix,
		     struct riders *riders, const struct halt *halt, struct error *err);

/* Runs the riders with a fix, in the whole suite if that is quick, or else alone. It rules on nothing. */
int suite_try_riders(struct suite *suite, struct narrowed_suites *narrowed, const struct edits *fix,
		     struct riders *riders, struct error *err);
