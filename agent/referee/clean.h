/* agent/referee/clean.h: a review is complete only if it could have found a bug. */
#pragma once

#include "agent/referee/referee.h"

/* Makes the record incomplete if changed code has tests and none of them passed. */
void clean_check_suites(const struct referee *referee);

/* Makes the record incomplete if it has a claim that could not be tried. */
void clean_check_claims(struct record *record);
