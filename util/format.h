/* util/format.h: the version of each thing that users keep. One is raised only together with a migration. */
#pragma once

#include "util/json.h"

#define RECORD_FORMAT 1
#define TRAIL_FORMAT 1
#define DISMISSAL_FORMAT 1
#define USE_FORMAT 1
#define LEDGER_FORMAT 1

/* Refuses an object whose "format" is above `known`, with an ERROR_INPUT that names `name`. */
int format_check(const cJSON *object, int known, const char *name, struct error *err);
