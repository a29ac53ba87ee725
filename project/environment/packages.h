/* project/environment/packages.h: stands in for the Debian packages that a project needs. */
#pragma once

#include "project/draft.h"

/* Appends what to take from conda-forge for the declared packages that the host lacks. The rest are unmet. */
void packages_choose(struct strvec *out, struct stack_draft *draft);
