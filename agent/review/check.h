/* agent/review/check.h: proves, with no model, that a change fixes what it says. */
#pragma once

#include "agent/review/session.h"

/*
 * The repro must fail on base and pass on head, and the suite must hold. Whatever is not so becomes a
 * confirmed finding. Fails as review_run does.
 */
int check_run(const struct request *request, const char *repro, struct record *out, struct error *err);
