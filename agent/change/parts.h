/* agent/change/parts.h: shares a change out among conversations. */
#pragma once

#include "agent/change/change.h"

/* Sets each file's part, and the number of parts. A folder's files stay together where they can. */
void parts_assign(struct change *change);
