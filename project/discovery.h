/* project/discovery.h: finds the projects of a tree, from its manifests and from .assay. */
#pragma once

#include "project/config.h"
#include "project/project.h"

/* Sorted by root. Of those that share a root, the one with the most sources comes first. */
void projects_find(struct projects *out, struct fileset *tree, const struct project_config *config);
