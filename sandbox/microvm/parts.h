/* sandbox/microvm/parts.h: picks what a guest needs out of a kernel's files, into the folder `draft`. */
#pragma once

#include "util/halt.h"

/* Each fails if an essential driver is neither a module nor built in. */
int parts_from_packages(const char *draft, const char *const *packages, const struct halt *halt,
			struct error *err);
int parts_from_host(const char *draft, const char *image, const char *modules, struct error *err);
