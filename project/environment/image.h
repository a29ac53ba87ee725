/* project/environment/image.h: what an image adds to a stack, and the image that a project itself names. */
#pragma once

#include "project/draft.h"

/* Follows all else that sets variables. Adds those of the system's image, which replace none of those. */
void image_add_variables(struct stack_draft *draft);

/* Unless an image is in use, has the stack tell of the one that the project names. Nothing uses that one. */
void image_suggest(struct stack_draft *draft);
