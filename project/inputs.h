/*
 * project/inputs.h: the files of a tree that decide what a set-up installs, and so belong in its layer's key.
 */
#pragma once

#include "project/draft.h"

/*
 * Appends the manifests, the files that the set-up command names, and all that the draft's `inputs` stand
 * for.
 */
void inputs_find(struct strvec *out, const struct stack_draft *draft);
