/* project/declared/matrix.h: the combinations of values that a CI job's matrix stands for. */
#pragma once

#include "util/json.h"

/*
 * An array of objects, each with one value for each axis; the caller releases it. It has at least one, which
 * is empty if there is no matrix, and at most 256. "include" and "exclude" are read as GitHub reads them.
 */
cJSON *matrix_expand(const cJSON *matrix);

/* Whether a combination has a value that names SQLite. */
bool matrix_chooses_sqlite(const cJSON *combination);
