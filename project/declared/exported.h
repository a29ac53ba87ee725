/* project/declared/exported.h: which of a repository's variables its commands may get. */
#pragma once

#include "util/base.h"

/* Each of these suits variables_drop. */

/* Whether the variable steers the shell, the sandbox, a toolchain or a package manager, as assay does. */
bool variable_is_reserved(const char *name, const char *value);

/* Whether it was written for a container or a deployment: a mode, or a path that the sandbox lacks. */
bool variable_is_for_deployment(const char *name, const char *value);

/* Whether an example leaves its value for the reader to fill in. */
bool variable_is_placeholder(const char *name, const char *value);
