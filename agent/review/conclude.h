/* agent/review/conclude.h: from the findings as they came in to the findings as they are reported. */
#pragma once

#include "agent/loop/loop.h"
#include "agent/review/session.h"

/*
 * Merges twins, applies dismissals, holds the challenge unless `challenger` is NULL, and makes the combined
 * patch. A step that fails makes the record incomplete, and the later steps still do what they can.
 */
void review_conclude(struct session *session, const struct change *change, struct findings *dismissals,
		     const struct loop *challenger);
