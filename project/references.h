/*
 * project/references.h: finds the projects whose code reaches into another's folder, though no manifest says
 * so.
 */
#pragma once

#include "project/project.h"

/* What a change's files would be called from outside their projects. All zero is empty. */
struct references {
	struct strvec files; /* any language may read one of these by its name */
	struct strvec
		folders; /* each as "language/name"; that language may import from it by a relative path */
	size_t files_read;
};

#define AUTO_REFERENCES AUTO(references_release) struct references

void references_release(struct references *references);

/* `owner` holds the changed file. */
void references_add(struct references *references, const char *path, const struct project *owner);

/* Whether one of the project's own sources holds such a name. Only a few thousand files are read in all. */
bool references_are_in(struct references *references, const struct project *project,
		       const struct projects *projects, struct fileset *tree);
