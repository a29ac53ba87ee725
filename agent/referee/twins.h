/*
 * agent/referee/twins.h: whether two findings are one bug. Words decide nothing: they are if they fix a
 * common file and each fix makes the other's proof pass. One direction is enough if the older has no fix.
 */
#pragma once

#include "agent/referee/referee.h"

/* Leaves one of each set of confirmed, and of pre-existing, findings that are the same bug. */
int twins_merge(const struct referee *referee, struct findings *findings, struct error *err);

/* Marks each confirmed finding that is the same bug as a dismissed one. */
int twins_dismiss(const struct referee *referee, struct findings *findings, struct findings *dismissals,
		  struct error *err);

/* The part of that which needs no sandbox, and so cannot fail. */
void twins_dismiss_by_id(struct findings *findings, const struct findings *dismissals);

/*
 * Whether a finding that awaits its tests may be another's twin, so that their ruling decides which is kept.
 */
bool twins_await_tests(struct record *record);
