/* project/environment/conda.h: takes the programs and libraries that the host lacks from conda-forge. */
#pragma once

#include "project/draft.h"

/*
 * Has set-up install `package`, such as "postgresql=16", before the rest of its preparation, and puts its
 * programs on PATH. If the user has no micromamba, the stack's problem says instead that the project needs
 * `what`, such as "PostgreSQL (compose.yml)", which the Debian package `debian` provides. That may be NULL.
 */
void conda_require(struct stack_draft *draft, const char *package, const char *what, const char *debian);
