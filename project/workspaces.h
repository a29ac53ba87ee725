/* project/workspaces.h: works out which projects are installed together, and which depend on which. */
#pragma once

#include "project/config.h"
#include "project/project.h"

/* Fills in each project's `workspace`, `uses` and `foreign`, and removes those that are parts of another. */
void workspaces_link(struct projects *projects, struct fileset *tree, const struct project_config *config);
