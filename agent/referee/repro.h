/* agent/referee/repro.h: decides, with no model, whether a change fixes what a command reproduces. */
#pragma once

#include "agent/referee/referee.h"

/*
 * The repro must fail on base and pass on head, and the suite must hold. The first of these that is not so
 * goes into the record as a confirmed finding. Fails only if the lab does.
 */
int repro_judge(const struct referee *referee, const char *repro, struct error *err);
