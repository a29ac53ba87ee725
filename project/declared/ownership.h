/* project/declared/ownership.h: whether a CI job speaks of a project. */
#pragma once

#include "project/declared/job.h"
#include "project/draft.h"

enum fit {
	FIT_NONE,
	FIT_BUILDS, /* it runs no test that can be seen, but works on the project */
	FIT_RARELY, /* it tests the project, but not for an ordinary push */
	FIT_ABOVE,  /* it runs tests in a folder that holds the project */
	FIT_TESTS,
};

struct ownership {
	enum fit fit;
	const struct ci_command *test; /* the first command that runs the project's tests, or NULL */
	bool is_shared;		       /* the job may test other projects too */
	bool is_opaque;		       /* the command is a script or a target, which may start services */
	bool is_for_tests;	       /* it runs tests, or its name or its services suggest that it does */
};

struct ownership ownership_of(const struct job *job, const struct stack_draft *draft);

/* Whether a path of the tree is in the project, and in no other that lies below it. */
bool project_owns(const struct project *project, const char *path);
