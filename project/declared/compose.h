/* project/declared/compose.h: what the compose file nearest to a project declares. */
#pragma once

#include "project/draft.h"

/* Adds all the servers in it, and the variables and the language's version of the project's own container. */
void compose_read(struct declarations *out, const struct stack_draft *draft);
