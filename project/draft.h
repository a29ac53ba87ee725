/* project/draft.h: a stack while it is being worked out, with all that goes into it. */
#pragma once

#include "project/environment/toolchain.h"
#include "project/stack.h"

struct stack_draft {
	struct stack *stack;
	struct fileset *files;
	const struct toolchains *toolchains;
	const struct stack_overrides *overrides;
	const char *home, *root, *proxy; /* in the sandbox: the home, the project's folder, the proxy's URL */
	const struct language *language; /* NULL, like the recipe, if none fits */
	const struct recipe *recipe;
	const char *runner; /* what runs the tests, for the stack's name; may be NULL */
	struct buf prelude; /* shell lines that run before the set-up command, in a shell of their own */
};
