/* project/table.h: the stacks that assay knows. A new one is a new row in table.c. */
#pragma once

#include "project/environment/toolchain.h"
#include "project/stack.h"

/* Where set-up finds the sandbox's proxy, for clients that do not heed https_proxy. */
#define RELAY_HOST "127.0.0.1"
#define RELAY_PORT "3128"
#define RELAY_URL "http://" RELAY_HOST ":" RELAY_PORT

/* Each ecosystem's packages come from one kind of registry. */
enum registry {
	REGISTRY_NONE,
	REGISTRY_PYPI,
	REGISTRY_NPM,
	REGISTRY_GO,
	REGISTRY_CRATES,
	REGISTRY_MAVEN,
	REGISTRY_COUNT,
};

/* In variables, {home} stands for the home in the sandbox. */
struct language {
	const char *name;
	const char *extensions; /* of its sources, each followed by a space */
	const char *manifests;	/* a pattern for survey_find: the files that decide what set-up installs */
	enum registry registry;
	const char *const *env, *const *setup_env;
	const char *const *keep, *const *discard;
};

struct plan;

struct variant {
	const struct language *language;
	const char *client;	     /* what installs or builds, for the stack's name */
	const char *marker, *saying; /* a file at the top, and a pattern that it must match if not NULL */
	unsigned tools;		     /* TOOL() bits */
	const char *setup, *test, *hint;
	void (*refine)(struct plan *plan); /* fits those three to the project */
};

/* A stack in the making. */
struct plan {
	struct stack *stack;
	const struct variant *variant; /* NULL if no row fits */
	struct survey *survey;
	const struct toolchains *toolchains;
	const struct stack_overrides *overrides;
	const char *home, *project;
	const char *runner; /* what runs the tests, for the stack's name; may be NULL */
	struct buf prelude; /* shell lines that run before the set-up command, in a shell of their own */
};

/* Both end in NULL or a zeroed row. Within a language, the first row that fits is taken. */
extern const struct language *const stack_languages[];
extern const struct variant stack_variants[];

void refine_pip(struct plan *plan);
void refine_uv(struct plan *plan);
void refine_poetry(struct plan *plan);
void refine_node(struct plan *plan);
void refine_cmake(struct plan *plan);
void refine_make(struct plan *plan);

/* Adds to the prelude whatever installs the clients that `commands` call and the guest lacks. */
void provide_python_clients(struct plan *plan, struct span commands);
void provide_node_clients(struct plan *plan, struct span commands);

/* Lets set-up reach a registry: its public hosts, and the user's own mirrors of it. */
void mirrors_follow(struct plan *plan, enum registry registry);

/* Gives set-up the certificates that the host trusts. */
void mirrors_trust(struct plan *plan);
