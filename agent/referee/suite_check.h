/*
 * agent/referee/suite_check.h: makes the runs that blocking.h needs to say whether the change broke a suite.
 */
#pragma once

#include "agent/referee/blocking.h"
#include "agent/referee/referee.h"

/* The caller sets the first two. It must not move once it has run. */
struct suite_check {
	const struct referee *referee;
	struct suite *suite; /* whole or narrowed */
	struct experiment experiment;
	enum blame blame; /* unless head is green */

	/* The runs that the experiment borrows, beyond those which the suite keeps. */
	struct suite_result third, control[2];
	struct edits tests; /* what turns base's tests into head's */
};

void suite_check_release(struct suite_check *check);

/* Runs head and, if that is red, whatever else it takes to decide. */
int suite_check_run(struct suite_check *check, struct error *err);

bool suite_check_is_green(const struct suite_check *check);
bool suite_check_blames_change(const struct suite_check *check);
