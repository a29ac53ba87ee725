/*
 * bench/folder.h: the folder of one benchmark.
 *
 *   bench.json                  the settings and the set of cases, which every run in it must share
 *   reviews/MODEL/CASE/RUN/     result.json, review.json, events.jsonl; RUN.2 is a second attempt
 */
#pragma once

#include "bench/result.h"
#include "bench/run.h"

#define FOLDER_FORMAT 1
#define FOLDER_FILE "bench.json"

/* Makes the folder, or checks that it has the plan's settings. Returns a descriptor that keeps others out. */
int folder_claim(const struct bench_plan *plan, struct error *err);

/* A digest of the settings that could change a score. */
struct digest folder_conditions(const struct bench_plan *plan);

/* Where a new attempt at a review goes. The caller frees it. */
char *folder_for(const struct bench_plan *plan, const struct result *result);
