/* agent/change/notebook.h: reads the code of a Jupyter notebook, without its outputs and prose. */
#pragma once

#include "agent/change/source.h"

/* Outputs can make a notebook far larger than any source file. */
#define NOTEBOOK_BYTES (256 * MIB)

/* Follows a notebook's heading in the diff, since the lines below it are not the file's own. */
#define NOTEBOOK_LEGEND                                                                                          \
	"(A notebook's code cells, decoded. In the file, each line is a JSON string, at the line number shown. " \
	"A fix must patch those JSON lines, so `read` them first. A proof can load the JSON and run its cells.)\n"

bool path_is_notebook(const char *path);

/*
 * Replaces a decoded source's `plain` with its code cells, each under a line "# %%", and fills `numbers`.
 * Fails, leaving the source as it was, if that is no notebook of format 3 or 4.
 */
int notebook_extract(struct source *source, struct error *err);
