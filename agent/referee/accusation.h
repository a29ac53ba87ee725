/* agent/referee/accusation.h: words the findings that need no model: about a set-up, and about the suites. */
#pragma once

#include "agent/referee/suite_check.h"

/* Records that the change broke a project's set-up. */
void accuse_setup(const struct referee *referee, const struct project *project);

/* The one finding about the suites, however many of them fail, since they often do so for one cause. */
struct accusation {
	const struct referee *referee; /* the caller sets this */
	struct finding finding;	       /* its title is NULL until a suite has failed */
	struct buf names;	       /* of the tests that fail */
	struct strvec commands;
};

#define AUTO_ACCUSATION AUTO(accusation_release) struct accusation

void accusation_release(struct accusation *accusation);

/* Adds a suite that is red on head. A failure that is proven replaces those that are not. */
void accusation_add(struct accusation *accusation, const struct suite_check *check);

/* Records the finding, or none if no suite was added, in place of any earlier one. */
void accusation_record(struct accusation *accusation);
