/* project/shell_steps.h: splits a plain shell command into its steps and their words. */
#pragma once

#include "util/strvec.h"

/* One program with its arguments. */
struct shell_step {
	char *folder;		 /* in which it runs, spelled as in struct project */
	struct strvec words;	 /* as the program gets them, except that globs are left as they are */
	struct strvec spellings; /* the same words as they were written, with their quotes */
};

struct shell_steps {
	struct shell_step *items;
	size_t len;
};

#define AUTO_SHELL_STEPS AUTO(shell_steps_release) struct shell_steps

void shell_steps_release(struct shell_steps *steps);

/*
 * Reads a command that starts at the top of the tree. False if it holds anything but words, quotes and &&,
 * such as a variable, a pipe or a second line, or if a `cd` leaves the tree.
 */
bool shell_steps_parse(struct shell_steps *out, const char *command);

/* Appends the command that the steps' spellings make. */
void shell_steps_print(struct buf *out, const struct shell_steps *steps);

/* The place of the program among the words, past variables and launchers such as `npx` and `uv run`. */
size_t shell_step_program(const struct shell_step *step);
