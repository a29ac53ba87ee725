/* project/environment/services.h: the servers, such as a database, that run beside a project's commands. */
#pragma once

#include "project/draft.h"

/* Adds to the draft all that makes the declared services' data, and starts them before each command. */
void services_add(struct stack_draft *draft);
