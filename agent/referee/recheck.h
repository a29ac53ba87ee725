/* agent/referee/recheck.h: runs saved proofs on head alone, to see which bugs are still there. */
#pragma once

#include "agent/referee/referee.h"

/*
 * A proof that passes is noted in the record as fixed, and one that fails becomes a confirmed finding there.
 * One that cannot run stays unjudged, and makes the record incomplete.
 */
void recheck_proofs(const struct referee *referee, struct findings *proofs);
