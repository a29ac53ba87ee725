/* agent/review/prune.h: keeps the store from growing without end. */
#pragma once

#include "repo/repo.h"

#define RUNS_KEPT 50

/*
 * Removes the runs beyond the RUNS_KEPT last made or reused, but none that is under way, holds an open proof
 * (see ledger.h) or cannot be read. Dismissals are never touched.
 */
void prune_runs(struct repo *repo);
