/* project/languages/python_sets.h: chooses the extras, groups and requirement files that tests need. */
#pragma once

#include "project/fileset.h"

struct python_sets {
	struct strvec extras, groups; /* their names */
	struct strvec lists;	      /* the paths of requirement files */
	bool complete;		      /* they name pytest, so the project's other tools are not needed */
};

#define AUTO_PYTHON_SETS AUTO(python_sets_release) struct python_sets

void python_sets_release(struct python_sets *sets);

/* Adds the extras and groups of the package in `folder`. */
void python_sets_add(struct python_sets *sets, struct fileset *files, const char *folder);

/* Adds the requirement files of the project at the top. */
void python_sets_add_lists(struct python_sets *sets, struct fileset *files);

/* Appends the requirements of a dependency group, with those of the groups that it includes. */
void python_group_requirements(struct strvec *out, const cJSON *pyproject, const char *name);

bool python_names_pytest(const struct strvec *requirements);
