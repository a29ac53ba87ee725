/* agent/referee/failure_text.h: whether a proof's output shows the failure that its finding names. */
#pragma once

#include "agent/record/finding.h"

/* A traceback that quotes the proof's own source does not count. `status` is the run's exit status. */
bool failure_text_is_shown(const struct finding *finding, struct span output, int status);

/* Whether the proof spells the text out itself, as in the message of an assertion. */
bool failure_text_is_in_proof(const struct finding *finding);

/*
 * The text as `output` spells it, if the two differ only in spacing, quoting or case; else NULL. The caller
 * frees it.
 */
char *failure_text_respell(const struct finding *finding, struct span output);
