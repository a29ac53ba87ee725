/* project/affected.h: which of a project's tests a change edits or can reach. */
#pragma once

#include "project/fileset.h"
#include "project/project.h"

enum reach {
	REACH_ALL, /* the change cannot be traced, or reaches nearly every test */
	REACH_SOME,
	REACH_NONE,
};

/*
 * For REACH_SOME, how to run those tests. That works on head, on head with a fix to the same paths, on base
 * with head's tests, and on base as it stands, which may lack some of them.
 */
struct affected {
	enum reach reach;
	char *command; /* starts at the top of the tree */
	char *script;  /* shell lines that run first, in the same shell; or NULL */
};

#define AUTO_AFFECTED AUTO(affected_release) struct affected

void affected_release(struct affected *affected);

/* Everything is borrowed. */
struct affected_query {
	struct fileset *head, *base; /* the whole trees */
	const struct project *project;
	const char *command;	    /* runs its whole suite, from the top; it may be the user's own */
	const struct strvec *paths; /* all that are added, changed or removed, in any project */
};

/* The caller checks the filesets afterwards. */
void affected_find(struct affected *out, const struct affected_query *query);

/* Whether a selection of the project's tests is of whole packages, which must be compiled. */
bool affected_is_compiled(const struct project *project);

/* project/affected_selector.h says what these are. */
extern const struct test_selector python_selector, node_selector, go_selector, rust_selector;
