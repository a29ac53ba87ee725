/*
 * agent/referee/decoy.h: files that read like one version and behave like the other. Running a proof on
 * them tells one that observes behaviour from one that greps or checksums the source.
 */
#pragma once

#include "util/edits.h"

/* Head's files, with the lines that the fix adds appended as comments. */
void decoy_of_head(struct edits *out, const struct edits *fix);

/* The fixed files, with the lines that the fix removes appended as comments. */
void decoy_of_fix(struct edits *out, const struct edits *fix);
