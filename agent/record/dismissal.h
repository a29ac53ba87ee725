/* agent/record/dismissal.h: a dismissal as a file: the reason, and the whole finding. */
#pragma once

#include "agent/record/finding.h"

/* The caller frees it. */
cJSON *dismissal_to_json(const struct finding *finding, const char *reason);

/* Gives the finding, covered by its own dismissal. Errors name the file as `name`. */
int dismissal_parse(struct finding *out, struct span saved, const char *name, struct error *err);

/* The same from disk. Returns 1, or 0 if the path is no JSON file, or -1. */
int dismissal_load(struct finding *out, const char *path, struct error *err);

/* Appends those in a folder. The message for each one that cannot be read goes to `damaged`. */
void dismissals_load(struct findings *out, const char *folder, struct strvec *damaged);
