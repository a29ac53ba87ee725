/* sandbox/guest/filter.h: shuts off what namespaces do not divide, and tests rarely need, of the kernel. */
#pragma once

#include "util/error.h"

/* For this process and all its descendants, none of which can gain privileges afterwards. */
int filter_install(struct error *err);
