/* agent/brief/example.h: the existing test file that a proof can best be modelled on. */
#pragma once

#include "agent/brief/excerpts.h"

/* Takes its imports and the opening of its first test, in room of their own. Returns its path, or NULL. */
const char *example_take(struct excerpts *excerpts, struct repo *repo);
