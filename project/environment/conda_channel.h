/* project/environment/conda_channel.h: where conda-forge is, by the user's settings for conda and mamba. */
#pragma once

#include "project/draft.h"

/* Lets set-up reach conda-forge or the user's mirror of it, whose address it gets in ASSAY_CONDA_CHANNEL. */
void conda_channel_pass(struct stack_draft *draft);
