/* project/environment/conda.h: takes the programs and libraries that the host lacks from conda-forge. */
#pragma once

#include "project/draft.h"

#define CONDA_REMEDY "or install micromamba, with which assay gets it from conda-forge"

/* Whether the user has micromamba. */
bool conda_is_available(const struct stack_draft *draft);

/*
 * Has set-up install `package`, such as "postgresql=16", before the rest of its preparation, and puts its
 * programs on PATH. If the user has no micromamba, the stack's problem says instead that the project needs
 * `what`, such as "PostgreSQL (compose.yml)", which the Debian package `debian` provides. That may be NULL.
 */
void conda_require(struct stack_draft *draft, const char *package, const char *what, const char *debian);

/*
 * Has set-up install the first of `specs` that conda-forge has, apart from all else. If it has none, set-up
 * fails unless the tool is `optional`. Returns the folder of its programs, for the caller to free.
 */
char *conda_add_toolchain(struct stack_draft *draft, const struct toolchain *tool, const struct strvec *specs,
			  bool optional);

/* Folders for PATH. Only a program that was asked for by name may hide one of the host's. */
struct conda_path {
	struct strvec before_host, after_host;
};

#define AUTO_CONDA_PATH AUTO(conda_path_release) struct conda_path

void conda_path_release(struct conda_path *path);

/*
 * Follows all other calls. `libraries` are more packages, each of which is left out if conda-forge lacks it.
 */
void conda_complete(struct conda_path *out, struct stack_draft *draft, const struct strvec *libraries);
