/* project/declared/devcontainer.h: reads a development container's configuration. */
#pragma once

#include "project/declarations.h"
#include "project/fileset.h"

/* Notes the image that it names, unless `out` has one. */
void devcontainer_read(struct declarations *out, struct fileset *tree);
