/* project/languages/python_imports.h: the names of Python's modules, and what each module may load. */
#pragma once

#include "project/affected_selector.h"

/* As in struct test_selector. */
void python_name_file(struct trace *trace, struct graph_file *file);
void python_read_file(struct trace *trace, struct graph_file *file, struct span text);

/* Mentions the module at each dotted name that `pattern` finds in `text`, and the packages around it. */
void python_mention_modules(struct trace *trace, struct graph_file *file, struct span text,
			    const char *pattern);
