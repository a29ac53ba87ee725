/* project/draft.h: a stack while it is being worked out, with all that goes into it. */
#pragma once

#include "project/declarations.h"
#include "project/environment/toolchain.h"
#include "project/stack.h"

struct stack_draft {
	struct stack *stack;
	const struct project *project;
	struct fileset *files;	   /* below the project's root */
	struct fileset *workspace; /* below its workspace's; the very same set if it is no member */
	struct fileset *tree;	   /* of the whole repository */
	const struct toolchains *toolchains;
	const struct stack_overrides *overrides;
	struct system system;

	/*
	 * In the sandbox: the project's home, its root, its workspace's, the top of the tree, the proxy's
	 * URL.
	 */
	const char *home, *root, *workspace_root, *top, *proxy;

	const struct language *language; /* NULL, like the recipe, if none fits */
	const struct recipe *recipe;
	const char *runner; /* what runs the tests, for the stack's name; may be NULL */
	struct declarations declared;
	struct strvec tools;  /* the packages to take from conda-forge */
	struct strvec inputs; /* more paths of the tree, files or folders, that decide what set-up installs */
	struct buf preparation; /* as in struct stack, like the next */
	struct buf prelude;
};
