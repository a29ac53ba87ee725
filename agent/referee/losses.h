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

/* Tries the fix on each of the suites, which may be narrowed. The riders never change the ruling. */
int suites_judge_fix(struct suite_ruling *out, const struct suite_list *suites, const struct edits *fix,
		     struct riders *riders, const struct halt *halt, struct error *err);
