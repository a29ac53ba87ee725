/* project/environment/services.h: the servers, such as a database, that run beside a project's commands. */
#pragma once

#include "project/draft.h"

/* Whether the host has a server for the service, or can get one. */
bool service_is_available(const struct stack_draft *draft, const struct service *service);

/* Adds to the draft all that makes the declared services' data, and starts them before each command. */
void services_add(struct stack_draft *draft);
