/* project/languages/node_setup.h: installs a Node project with npm, pnpm, Yarn or bun. */
#pragma once

#include "project/draft.h"

/* As in struct recipe. */
void node_adapt(struct stack_draft *draft);
bool node_fits_pnpm(struct fileset *files);
bool node_fits_yarn(struct fileset *files);
bool node_fits_bun(struct fileset *files);

/* As in struct language. */
void node_install_clients(struct stack_draft *draft, struct span commands);
void node_prepare_setup(struct stack_draft *draft);
