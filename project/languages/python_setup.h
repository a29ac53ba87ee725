/* project/languages/python_setup.h: installs a Python project with pip, uv, Poetry, PDM or Pipenv. */
#pragma once

#include "project/draft.h"

/* As in struct recipe. */
void python_adapt_pip(struct stack_draft *draft);
void python_adapt_uv(struct stack_draft *draft);
void python_adapt_poetry(struct stack_draft *draft);
void python_adapt_pdm(struct stack_draft *draft);
void python_adapt_pipenv(struct stack_draft *draft);

/* Whether pyproject.toml has settings that only this client understands. */
bool python_fits_uv(struct fileset *files);
bool python_fits_poetry(struct fileset *files);
bool python_fits_pdm(struct fileset *files);

/* As in struct language. */
void python_install_clients(struct stack_draft *draft, struct span commands);
void python_prepare_setup(struct stack_draft *draft);
