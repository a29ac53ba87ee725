/* sandbox/microvm/parts.h: picks what a guest needs out of a kernel's files, into the folder `draft`. */
#pragma once

#include "util/halt.h"
#include "util/strvec.h"

/* `packages` is a Debian package, or a folder of those that make up one kernel. Appends their paths. */
void parts_list_packages(struct strvec *out, const char *packages);

/* Each fails if an essential driver is neither a module nor built in. */
int parts_from_packages(const char *draft, const char *packages, const struct halt *halt, struct error *err);
int parts_from_host(const char *draft, const char *image, const char *modules, struct error *err);
