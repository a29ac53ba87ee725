/* agent/lab/narrow.h: the part of a suite that a change edits or can reach. For any thread. */
#pragma once

#include "agent/lab/suite.h"

/* The selections that have been worked out so far. Each is kept, so that its results are too. */
struct narrowed_suites {
	pthread_mutex_t mutex;
	struct strvec changed; /* all the change's paths; nothing is narrowed until its owner sets them */
	ARRAY(struct narrowing {
		struct suite *whole;
		struct digest paths;
		struct suite *suite; /* `whole` itself if those paths cannot be traced */
	})
	asked;
	ARRAY(struct suite *) owned;
};

void narrowed_suites_release(struct narrowed_suites *narrowed);

/*
 * Gives the tests of `whole` that the change and `fix`, which may be NULL, can reach. That is `whole` itself
 * wherever a selection would be unsafe, or would save nothing.
 */
int suite_narrow(struct suite **out, struct narrowed_suites *narrowed, struct suite *whole,
		 const struct edits *fix, struct error *err);

/*
 * Gives those of some new test files that the suite would run, with its own options. That is `whole` itself
 * where they cannot be selected, or only at the price of a build.
 */
int suite_narrow_to_new(struct suite **out, struct narrowed_suites *narrowed, struct suite *whole,
			const struct edits *files, struct error *err);

/*
 * Whether a run of a selection shows that the selection works. If head's does not, the whole suite must run.
 */
bool selection_has_worked(const struct suite_result *result);

/* Whether it ran nothing because the change reaches no test. */
bool selection_was_empty(const struct suite_result *result);
