/* agent/referee/referee.h: decides on findings by running them. It has no model and needs no key. */
#pragma once

#include "agent/change/change.h"
#include "agent/lab/suites.h"
#include "agent/record/record.h"

/* Ends the reason of a review that is incomplete because the project does not run here. */
#define INIT_HINT "Next, run `assay init`, which looks for a way to run this project."

/* Everything is borrowed. Any thread may use one. */
struct referee {
	struct repo *repo;
	const struct range *range;
	struct lab *lab;
	struct suites *suites;
	struct record *record; /* gets each finding as it is judged */
	struct trail *trail;
	const struct observer *observer;
	const struct change *change;  /* the whole of it; the gates and the comparison of the suite need it */
	bool head_has_other_commands; /* its .assay does, but base's are used */
	bool needs_counted_tests;     /* its own are used, in place of base's that work on base */
};

/*
 * Takes findings through the gates, side by side, and writes each one's judgement. The reason for a refusal
 * says what would have passed. This fails, leaving some findings unjudged, only if the lab does.
 *
 * A carried finding was confirmed on an earlier commit. It stays confirmed for as long as its proof shows
 * the bug, and has no patch if its fix has stopped working.
 */
int referee_judge_all(const struct referee *referee, struct findings *findings, struct error *err);

/* Leaves a claim unjudged for good, because its call could not be read. `reason` must be redacted. */
void referee_reject_unreadable(struct finding *finding, const char *reason);

/* Enters the challenge's ruling on a confirmed finding. `reason` must be redacted. */
void referee_take_ruling(struct finding *finding, bool stands, struct span reason);

/* Confirms a finding without running anything. Only the benchmark's baseline, which has no proofs, may. */
void referee_accept_unproven(struct finding *finding, struct repo *repo, const struct oid *head);
