/* project/environment/toolchain.h: finds the host's compilers and interpreters, behind any shims. */
#pragma once

#include "project/fileset.h"

/* Where asdf and mise install a tool, given its name in each. */
#define MANAGED(asdf, mise)                                                                                  \
	"${ASDF_DATA_DIR:-~/.asdf}/installs/" asdf "/", "~/.local/share/mise/installs/" mise "/"

struct toolchain {
	const char *name, *program;
	const char *package;	     /* its name on conda-forge, and in a declared version */
	const char *ask;	     /* the argument that prints its version, if not --version */
	const char *home;	     /* a variable that names its folder; the guest gets it too */
	const char *variable;	     /* one that chooses its version */
	const char *plugin;	     /* its name in .tool-versions */
	const char *const *pins;     /* files in which a project chooses its version */
	const char *choice;	     /* the file in which the user does */
	const char *const *installs; /* where version managers keep it: a version completes each path */
	bool alone;		     /* it is a single file */
	const char *manager;	     /* a program beside which this one is only a shim */
	/* Replaces `*program` with another installation, if the project cannot use that one. */
	void (*upgrade)(const struct toolchain *tool, char **program, struct fileset *files);
};

struct found_tool {
	const struct toolchain *tool;
	char *program; /* its real path; NULL if the host lacks it */
	bool needed;   /* by the project's recipe */
};

/* Every toolchain is shown, whatever the stack: a Makefile or a user's command may call on any. */
struct toolchains {
	ARRAY(struct found_tool) found;
	struct strvec mounts; /* what the guest must see of them */
	struct strvec path;   /* their folders, for the guest's PATH */
	struct buf versions;  /* of the tools that are needed: "Java 17.0.15, Maven 3.8.7" */
	char *problem;	      /* the first of those that is missing, and how to get it; or NULL */
};

#define AUTO_TOOLCHAINS AUTO(toolchains_release) struct toolchains

/* Prefers a version that the project pins, if a version manager has it installed. */
void toolchains_add(struct toolchains *toolchains, const struct toolchain *tool, bool needed,
		    struct fileset *files);
void toolchains_release(struct toolchains *toolchains);

/* The real path of the program with this name, or NULL. */
const char *toolchains_program(const struct toolchains *toolchains, const char *name);

/* The newest installation of `version`, which may be partial ("3.12") or NULL for any; or NULL. */
char *toolchain_installed(const struct toolchain *tool, const char *version);

/* The folder above a program's "bin"; NULL if it has none, or is NULL. The caller frees it. */
char *toolchain_prefix(const char *program);
