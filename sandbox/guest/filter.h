/* sandbox/guest/filter.h: shuts the parts of the kernel that namespaces do not divide and tests rarely need.
 */
#pragma once

#include "util/error.h"

/* For this process and all its descendants, none of which can gain privileges afterwards. */
int filter_install(struct error *err);
