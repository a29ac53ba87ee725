/* agent/record/folder.h: the files that stand beside review.json in a run's folder. */
#pragma once

#include "agent/record/record.h"

/* Lists the fixes and the proofs by their paths in the folder. A fix that is absent has no `after`. */
void record_files(struct edits *out, const struct record *record);
