/* project/stack.h: how a project is set up and tested, worked out from its files. */
#pragma once

#include "project/environment/system.h"
#include "project/project.h"
#include "util/hash.h"

/* What the user has said. NULL leaves it to the stack, and "" means "none". */
struct stack_overrides {
	const char *setup, *test;				 /* both start in the project's root */
	const char *const *mounts, *const *hosts;		 /* added to the stack's own */
	const char *const *tools, *const *services, *const *env; /* as .assay has them */
};

struct stack {
	char *root;			 /* of the project */
	char *name;			 /* "Python (uv, pytest)"; NULL if no stack is known */
	const struct language *language; /* NULL, likewise */
	char *setup, *test;		 /* commands that start at the top of the tree, or NULL */
	char *preparation;		 /* shell lines that run before `setup`, in its shell; or NULL */
	char *finishing;    /* those that run after it, only to make later runs faster; or NULL */
	char *prelude;	    /* those that run before every other command; or NULL */
	char *hint;	    /* for the model: how to write and run one test here; or NULL */
	char *versions;	    /* "Python 3.11.7"; or NULL */
	char *problem;	    /* what the system lacks, and how to get it; or NULL */
	char *image_advice; /* how to use the image that the project names; or NULL */
	/*
	 * Each thing that the project declares and will not get, though it may do without, as a sentence with
	 * no full stop: "package.json asks for Node >=22, but there is only 20.1.0". The same fact gives the
	 * same text.
	 */
	struct strvec unmet;
	/*
	 * Each declared version that it may or may not get, such as one that is left to conda-forge: ".nvmrc
	 * asks for Node 24". These are no notices, but a change that adds one may only need a newer
	 * toolchain.
	 */
	struct strvec unverified;
	struct strvec env;		    /* NAME=value, for every command */
	struct strvec setup_env;	    /* more, for set-up alone; they win over `env` */
	struct strvec setup_secrets;	    /* the same, where a value holds a credential */
	struct strvec mounts;		    /* toolchains outside /usr */
	struct strvec setup_mounts;	    /* more, for set-up alone */
	struct strvec hosts, keep, discard; /* as sandbox/layer.h has them */
	struct digest
		key; /* of all that decides what set-up installs; the members of a workspace may share one */
};

#define AUTO_STACK AUTO(stack_release) struct stack

void stack_release(struct stack *stack);

/* Whether it has a set-up command, or anything to prepare. */
bool stack_installs(const struct stack *stack);

/* Whether it installs anything, or has a layer only to make its runs faster. */
bool stack_needs_layer(const struct stack *stack);

/* Where commands find things in the sandbox. A project below the top gets a home of its own inside `home`. */
struct stack_places {
	const char *home, *top, *proxy;
	struct system system;
};

/* The first request waits for this. */
int stack_detect(struct stack *out, struct fileset *tree, const struct project *project,
		 const struct stack_overrides *overrides, const struct stack_places *places,
		 struct error *err);
