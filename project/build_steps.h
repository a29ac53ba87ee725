/* project/build_steps.h: reads the start of a run's command, to learn what it is going to compile. */
#pragma once

#include "project/shell_steps.h"

/* One call of a build tool. It points into the step that it was read from. */
struct build_call {
	const char *folder;
	struct strvec variables; /* NAME=value */
	const char *program;
	char *const *arguments; /* end in NULL */
};

struct build_calls {
	struct build_call *items;
	size_t len;
	struct shell_steps steps;
};

#define AUTO_BUILD_CALLS AUTO(build_calls_release) struct build_calls

void build_calls_release(struct build_calls *calls);

/*
 * Gives the calls with which a command starts, as far as it is plain words joined by &&. It looks past `cd`,
 * `env` and `timeout`, and leaves out a pipe or a redirection and all that follows.
 */
void build_calls_read(struct build_calls *out, const char *command);

/* A flag of a tool, without its dashes. A table of them ends with one that has no name. */
struct build_flag {
	const char *name;
	bool has_value;
	bool compiles; /* it bears on what is compiled, so the build needs it too */
};

/*
 * Moves the flag at `*arguments`, with its value, to `command` if it bears on compiling, or else past it.
 * False if the table lacks it, or if it would pass on a value that is more than a list of names.
 */
bool build_flag_take(struct buf *command, char *const **arguments, const struct build_flag *table);

/* Appends a line that runs `words` in the call's folder. */
void build_call_repeat(struct buf *script, const struct build_call *call, const char *words);
