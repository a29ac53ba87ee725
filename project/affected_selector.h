/* project/affected_selector.h: what a language supplies so that affected_find can select its tests. */
#pragma once

#include "project/affected.h"
#include "project/affected_graph.h"
#include "project/shell_steps.h"

/* A string on one line with no space in it, which may therefore be a name or a path. */
#define QUOTED_NAME "[\"'`]([^\\s\"'`]{1,300}+)(?=[\"'`])"

/* One search for the affected tests. */
struct trace {
	const struct affected_query *query;
	struct graph graph;
	struct graph_file *runner; /* stands for the test runner: if it is reached, so is every test */
	struct buf script;	   /* as in struct affected */
	size_t lists;		   /* how many lists of tests the script holds */
};

/*
 * Patterns are searched for in a file's path from the project's root. Any member but a function may be NULL.
 */
struct test_selector {
	const char *traced;   /* the extensions of the sources whose changes it can trace */
	const char *read;     /* the extensions or names of further files whose text matters */
	const char *untraced; /* a pattern for sources that select the whole suite when they change */
	const char *settings; /* a pattern for files that the runner or a framework loads by their names */
	bool is_compiled;     /* a source that nothing imports cannot be loaded */

	/* These add a file's names, and then its mentions. */
	void (*name_file)(struct trace *trace, struct graph_file *file);
	void (*read_file)(struct trace *trace, struct graph_file *file, struct span text);

	/* Adds what a step of the command makes the runner load. False if the step is not understood. */
	bool (*read_step)(struct trace *trace, const struct shell_step *step);

	/* Changes the step's spellings, or the script, so that the step runs the tests that are reached. */
	enum reach (*narrow_step)(struct trace *trace, struct shell_step *step);
};

/* The file's path from the project's root, or from the top if it lies outside the project. */
const char *trace_path(const struct trace *trace, const struct graph_file *file);

bool trace_reaches_tests(const struct trace *trace);
