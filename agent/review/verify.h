/* agent/review/verify.h: runs a review's saved proofs on another commit, with no model and no key. */
#pragma once

#include "agent/review/session.h"

/*
 * Runs the proof of `only`, or with NULL of each confirmed finding of `saved`, on the request's head. One
 * that passes goes to `out->fixed`, and one that fails is a confirmed finding; if one cannot run, `out` is
 * incomplete. `saved` may come from anyone: it supplies files and commands for the sandbox, and no setting.
 * Fails as review_run does.
 */
int verify_run(const struct request *request, const struct record *saved, const struct finding *only,
	       struct record *out, struct error *err);
