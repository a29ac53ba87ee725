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
