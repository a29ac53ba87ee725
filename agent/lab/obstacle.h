/* agent/lab/obstacle.h: signs in a command's output that the sandbox stopped it, and not the code. */
#pragma once

#include "util/strvec.h"

/* Appends each cause once, as words that follow "the sandbox": "has no network". */
void obstacles_find(struct strvec *out, struct span output);
