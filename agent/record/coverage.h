/* agent/record/coverage.h: which of the change's added lines the tests and proofs executed. */
#pragma once

#include "util/json.h"

/* The added lines of one file that can be executed and were not. They count from 1, and ascend. */
struct missed_lines {
	char *path;
	ARRAY(size_t) lines;
};

/* All zero means that nothing was measured. */
struct coverage {
	bool known;
	/* The added lines that can be executed, outside tests, in the files that were measured. */
	size_t lines;
	size_t executed;
	ARRAY(struct missed_lines) missed;
	struct strvec unmeasured; /* the paths of changed sources that count in neither number */
};

#define AUTO_COVERAGE AUTO(coverage_release) struct coverage

void coverage_release(struct coverage *coverage);

/* Appends a file's missed lines as "12-13, 40". After `limit` ranges it says how many lines are left. */
void missed_lines_describe(struct buf *out, const struct missed_lines *missed, size_t limit);

/* Adds the member "coverage", which is null if nothing was measured; and reads it, if it is there. */
void coverage_to_json(cJSON *parent, const struct coverage *coverage);
void coverage_from_json(struct coverage *out, const cJSON *parent);
