/* project/environment/toolchain.h: chooses a project's compilers and interpreters by what it declares. */
#pragma once

#include "project/fileset.h"

/* Where asdf and mise install a tool, given its name in each. */
#define MANAGED(asdf, mise)                                                                                  \
	"${ASDF_DATA_DIR:-~/.asdf}/installs/" asdf "/",                                                      \
		"${MISE_DATA_DIR:-~/.local/share/mise}/installs/" mise "/"

struct toolchain {
	const char *name, *program;
	const char *package; /* its name on conda-forge, and in a declared version; NULL if it has none */

	/* How to find it on the host. */
	const char *ask;	     /* the argument that prints its version, if not --version */
	const char *home;	     /* a variable that names its folder; the guest gets it too */
	const char *variable;	     /* one that chooses its version */
	const char *choice;	     /* the file in which the user chooses its version */
	const char *const *installs; /* where version managers keep it: a version completes each path */
	const char *manager;	     /* a program beside which this one is only a shim */
	bool alone;		     /* it is a single file */

	/* Which versions can stand in for a declared one. */
	bool by_major;	 /* a series is named by one number, as Node 22 is, and not by two */
	bool compatible; /* a later series is as good */
	bool lenient;	 /* one that a manifest rules out is still worth a try */

	/* How to get it if the host has none that will do. */
	bool on_jvm;		   /* it runs on the project's Java, so conda-forge must not add another */
	const char *wrapper;	   /* a script in the workspace that downloads it */
	const char *const *use_cc; /* variables that make conda-forge's build use the host's C compiler */
};

enum tool_source {
	TOOL_MISSING,
	TOOL_INSTALLED,
	TOOL_CONDA,
	TOOL_WRAPPER,
};

struct found_tool {
	const struct toolchain *tool;
	enum tool_source source;
	char *program; /* its real path, if it is installed */
	bool needed;   /* by the project's recipe, or by the user */
};

/* Every toolchain is shown, whatever the stack: a Makefile or a user's command may call on any. */
struct toolchains {
	ARRAY(struct found_tool) found;
	struct strvec mounts; /* what the guest must see of them */
	struct strvec path;   /* their folders, for the guest's PATH */
	struct buf versions;  /* of the tools that are needed: "Java 17.0.15, Maven 3.8.7" */
	char *problem;	      /* the first that the recipe needs and cannot get, and the remedy; or NULL */
	char *conflict;	      /* the same for one that is installed, but ruled out by a manifest */
};

#define AUTO_TOOLCHAINS AUTO(toolchains_release) struct toolchains

struct stack_draft;

/*
 * Takes an installation that meets the draft's declared versions. If there is none and the tool is `needed`,
 * it comes from conda-forge or its wrapper. Whatever stays unmet is recorded in the draft's stack.
 */
void toolchains_add(struct toolchains *toolchains, const struct toolchain *tool, bool needed,
		    struct stack_draft *draft);

/* Follows the last toolchains_add, and sees to the declared tools that no language has described. */
void toolchains_add_declared(struct toolchains *toolchains, struct stack_draft *draft);

void toolchains_release(struct toolchains *toolchains);

/* Where the program with this name comes from. */
enum tool_source toolchains_source(const struct toolchains *toolchains, const char *name);

/* The real path of the program with this name, if the host's is used; or NULL. */
const char *toolchains_program(const struct toolchains *toolchains, const char *name);

/* The folder above a program's "bin"; NULL if it has none, or is NULL. The caller frees it. */
char *toolchain_prefix(const char *program);
