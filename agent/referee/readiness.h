/*
 * agent/referee/readiness.h: whether a project runs its tests in the sandbox, as `init` and `doctor` must
 * know.
 */
#pragma once

#include "agent/referee/referee.h"

enum readiness_state {
	READY,		   /* its suite passes */
	READY_NO_TESTS,	   /* it sets up, and has no tests to run */
	UNREADY_SETUP,	   /* its set-up fails, or the host lacks something */
	UNREADY_NO_SUITE,  /* it has tests, and no command is known to run them */
	UNREADY_NO_PASS,   /* its suite passes no test */
	UNREADY_FAILURES,  /* its suite passes some tests, and fails */
	UNREADY_TOO_SLOW,  /* its suite ran out of time */
	UNREADY_NOT_A_TEST /* its suite would pass whatever the code did */
};

struct readiness {
	enum readiness_state state;
	struct test_counts tests;
	char *words;  /* the state, to follow the project's name: "212 tests pass" */
	char *output; /* what a failure printed, redacted; or NULL */
};

#define AUTO_READINESS AUTO(readiness_release) struct readiness

void readiness_release(struct readiness *readiness);

/*
 * Sets up a project that is in use, and runs its suite on head. With `doubt`, a suite that passes must also
 * fail when the tests are spoilt, and again when the product is. This fails only if it is halted.
 */
int readiness_try(struct readiness *out, const struct referee *referee, const struct project *project,
		  bool doubt, struct error *err);
