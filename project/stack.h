/* project/stack.h: how a project is set up and tested, worked out from its files. */
#pragma once

#include "repo/repo.h"
#include "util/hash.h"

/* What the user has said. NULL leaves it to the stack, and "" means "none". */
struct stack_overrides {
	const char *setup, *test;
	const char *const *mounts, *const *hosts; /* added to the stack's own */
};

struct stack {
	char *name;			    /* "Python (uv, pytest)"; NULL if no stack is known */
	const struct language *language;    /* NULL, likewise */
	char *setup, *test;		    /* commands, or NULL */
	char *hint;			    /* for the model: how to write and run one test here; or NULL */
	char *versions;			    /* "Python 3.11.7"; or NULL */
	char *problem;			    /* a toolchain that the host lacks, and how to get it; or NULL */
	struct strvec env;		    /* NAME=value, for every command */
	struct strvec setup_env;	    /* more, for set-up alone; they win over `env` */
	struct strvec setup_secrets;	    /* the same, where a value holds a credential */
	struct strvec mounts;		    /* toolchains outside /usr */
	struct strvec setup_mounts;	    /* more, for set-up alone */
	struct strvec hosts, keep, discard; /* as sandbox/layer.h has them */
	struct digest key; /* of the set-up command, the toolchain, and the tree's manifests and lock files */
};

#define AUTO_STACK AUTO(stack_release) struct stack

void stack_release(struct stack *stack);

/* `home`, `project` and the URL `proxy` are where set-up finds them. The first request waits for this. */
int stack_detect(struct stack *out, struct repo *repo, const struct oid *tree,
		 const struct stack_overrides *overrides, const char *home, const char *project,
		 const char *proxy, struct error *err);
