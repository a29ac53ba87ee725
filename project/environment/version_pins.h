/* project/environment/version_pins.h: the versions that version managers' files and `.assay` choose. */
#pragma once

#include "project/draft.h"

/* Declares the pins in the project's folder and in each one above it, nearest first, and the user's tools. */
void version_pins_read(struct stack_draft *draft);

/* The version of `tool` in the text of a .tool-versions file, or NULL. The caller frees it. */
char *version_pins_listed(struct span text, const char *tool);

/* The version in a file that holds nothing else, or NULL. The caller frees it. */
char *version_pins_plain(struct span text);
