/* agent/review/conclude.h: what happens to a review's findings once the model has had its say. */
#pragma once

#include "agent/loop/loop.h"
#include "agent/review/session.h"

/*
 * Merges twins among the model's findings, applies dismissals, holds the challenge if there is to be one,
 * and waits for the tests of their fixes. The suites may still be running on head.
 */
void review_decide_findings(struct session *session, struct findings *dismissals,
			    const struct loop *challenger);

/* Once the suites have ended too, makes the combined patch and decides whether the review is complete. */
void review_conclude(struct session *session, const struct findings *dismissals);
