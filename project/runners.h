/* project/runners.h: asks test runners for their reports, and reads those or else the runners' output. */
#pragma once

#include "project/fileset.h"
#include "project/test_report.h"

/* Where in the sandbox runners are asked to write. It is outside the project, and emptied before each run. */
#define REPORTS_FOLDER "/tmp/.assay-tests"

/*
 * Appends the variables under which `bash -c command` makes its runners write reports, and the globs of the
 * files to bring back. The command itself needs no change.
 */
void runners_ask(struct strvec *env, struct strvec *globs, struct fileset *files, const char *command);

/* What one run of a command left behind. Everything is borrowed. */
struct runner_traces {
	const char *command;
	const char *project; /* the folder in the sandbox that holds the tree */
	struct span output;
	const struct edits *reports; /* the files that it wrote and the globs match; may be NULL */
	bool green;
};

/* `out` must be empty. `files` is the tree that was tested. */
void runners_read(struct test_report *out, const struct runner_traces *traces, struct fileset *files);
