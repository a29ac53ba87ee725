/*
 * agent/referee/blocking.h: whether a suite that fails on head blocks. Nothing here runs anything.
 *
 * A block needs a controlled experiment: a test of head's that fails there, and that passes in the same
 * environment with other product code. The run with base's product code is called the control.
 */
#pragma once

#include "agent/lab/suite.h"

/* The runs that have been made so far. Those that have not are NULL. */
struct experiment {
	const struct suite_result *head[3]; /* the first two always, and the first of them is red */
	const struct suite_result *base;    /* always: base as it stands */
	const struct suite_result *control[2];
	bool tests_changed;    /* if not, base as it stands is a control */
	bool command_outdated; /* the change replaces the command, or removes a path that it names */
	const char *lack;      /* what the change needs that the sandbox cannot give it, or NULL */
};

enum blame {
	BLAME_NEEDS_HEAD,    /* run head a third time, and ask again */
	BLAME_NEEDS_CONTROL, /* run the control, and ask again */
	BLAME_CHANGE,	     /* it blocks */
	BLAME_NEWLY_FAILING, /* base is red too, but passes tests that head fails */
	BLAME_NOTHING,	     /* base is red too, and no test fails that did not fail there */
	BLAME_FLAKY,
	BLAME_UNEXPLAINED, /* what fails on head has passed under no version of the product */
	BLAME_SANDBOX,	   /* it denied head something that base never asked for */
	BLAME_LACK,	   /* head declares a need that is not met, and base does not */
	BLAME_OUTDATED_COMMAND,
	BLAME_UNRUNNABLE,
	BLAME_TOO_SLOW,
};

enum blame blame_decide(const struct experiment *experiment);

/* Appends the ids of the tests that fail in every run of head, and that do not fail on base. */
void blame_list_failures(struct strvec *out, const struct experiment *experiment);

/* Whether `other`, a run of head's tests with other product code, passes what head fails. */
bool blame_is_cleared_by(const struct experiment *experiment, const struct suite_result *other);
