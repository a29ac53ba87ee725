/* project/languages/go_modules.h: what go.mod and go.work say of modules and of Go's version. */
#pragma once

#include "project/draft.h"

/* As in struct language. */
void go_read_links(struct project_links *out, struct fileset *files);
void go_read_needs(struct stack_draft *draft);

/* Makes set-up depend on the go.mod of each module that is taken from the tree. */
void go_add_inputs(struct stack_draft *draft);

/* The import path of the package that holds `path`, by the nearest go.mod; NULL if there is none. */
char *go_package_of(struct fileset *files, const char *path);
