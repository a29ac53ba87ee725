/* agent/referee/clean.h: a review is complete only if it could have found a bug. */
#pragma once

#include "agent/referee/referee.h"

/*
 * Makes the record incomplete if the changed code has tests and none of them passed. `own_command` says that
 * the user chose the suite, or chose to have none.
 */
void clean_check_suite(const struct referee *referee, bool own_command);

/* Makes the record incomplete if it has a claim that could not be tried. */
void clean_check_claims(struct record *record);
