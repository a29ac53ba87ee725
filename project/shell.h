/* project/shell.h: one shell for several projects, whose variables are those of the folder that it is in. */
#pragma once

#include "project/stack.h"

struct stacks {
	const struct stack **items;
	size_t len;
};

#define AUTO_STACKS AUTO(array_release) struct stacks

/*
 * Appends the variables with which a command starts at `top`, and the lines to run before it. With several
 * stacks, `cd` then gives the shell the variables of the project that it enters. The first stack wins
 * elsewhere.
 */
void shell_for(struct strvec *env, struct buf *prelude, const struct stacks *stacks, const char *top);
