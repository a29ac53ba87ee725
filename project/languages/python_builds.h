/*
 * project/languages/python_builds.h: keeps what set-up installs from the tree from going stale. A package is
 * a link to the tree if it can be, and the suite rebuilds its extensions. Otherwise the layer's key holds its
 * files.
 */
#pragma once

#include "project/languages/python_packages.h"

bool python_has_extensions(struct fileset *files, const char *folder);

/* Appends the steps that end a detected set-up, each after " && ". `pip` is "pip" or "uv pip". */
void python_finish_setup(struct buf *setup, struct stack_draft *draft, struct python_locals *locals,
			 const char *pip);

/* Appends the steps that rebuild the extensions that the project uses, each followed by " && ". */
void python_add_builds(struct buf *suite, const struct stack_draft *draft,
		       const struct python_locals *locals);

/* Makes set-up depend on the files that it reads, and on those of which it keeps a copy. */
void python_add_inputs(struct stack_draft *draft, const struct python_locals *locals);
