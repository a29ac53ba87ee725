/* agent/review/conclude.h: from the findings as they came in to the findings as they are reported. */
#pragma once

#include "agent/loop/loop.h"
#include "agent/review/session.h"

/*
 * Merges twins, applies dismissals, holds the challenge unless `challenger` is NULL, makes the combined
 * patch, and decides whether the review could have found a bug. A step that fails makes the record
 * incomplete, and the later steps still do what they can.
 */
void review_conclude(struct session *session, struct findings *dismissals, const struct loop *challenger);
