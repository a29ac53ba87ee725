/* project/environment/toolchain.h: finds the host's compilers and interpreters, behind any shims. */
#pragma once

#include "project/survey.h"

enum tool {
	TOOL_PYTHON,
	TOOL_UV,
	TOOL_NODE,
	TOOL_GO,
	TOOL_RUST,
	TOOL_JAVA,
	TOOL_MAVEN,
	TOOL_CC,
	TOOL_CMAKE,
	TOOL_MAKE,
	TOOL_COUNT,
};

#define TOOL(name) (1U << TOOL_##name)

/* Every toolchain is shown, whatever the stack: a Makefile or a user's command may call on any. */
struct toolchains {
	char *programs[TOOL_COUNT]; /* real paths; NULL for what the host lacks */
	struct strvec mounts;	    /* what the guest must see of them */
	struct strvec path;	    /* their folders, for the guest's PATH */
};

#define AUTO_TOOLCHAINS AUTO(toolchains_release) struct toolchains

/* Prefers a version that the project pins, if a version manager has it installed. Runs nothing. */
void toolchains_find(struct toolchains *out, struct survey *survey);
void toolchains_release(struct toolchains *toolchains);

/* The folder above a tool's "bin", or NULL. The caller frees it. */
char *toolchains_prefix(const struct toolchains *toolchains, enum tool tool);

/* For a set of TOOL() bits: "Java 17.0.15, Maven 3.8.7"; and what is missing. Either may be NULL. */
char *toolchains_versions(const struct toolchains *toolchains, unsigned tools);
char *toolchains_problem(const struct toolchains *toolchains, unsigned tools);
