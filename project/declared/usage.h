/* project/declared/usage.h: whether a project's own files show that it uses a service or a .env file. */
#pragma once

#include "project/draft.h"

/* Whether it cannot be installed without a client for this kind of service. */
bool usage_requires(const struct stack_draft *draft, const struct service_kind *kind);

/*
 * Whether any manifest of its own, or of a package that it depends on, names a client, or one of its sources
 * names a variable that holds the service's address, or has another sign of it.
 */
bool usage_shows(const struct stack_draft *draft, const struct service *service);

/* Whether a manifest names a library that loads .env files. */
bool usage_loads_env_file(const struct stack_draft *draft);
