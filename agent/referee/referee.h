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
	struct fix_tests *fix_tests;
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
 * It does not wait for the project's tests. A finding that passes the other gates is left awaiting them.
 *
 * A carried finding was confirmed on an earlier commit. It stays confirmed for as long as its proof shows
 * the bug, and has no patch if its fix has stopped working.
 */
int referee_judge_all(const struct referee *referee, struct findings *findings, struct error *err);

/*
 * Waits for the tests of the record's findings, but no longer than `seconds`, and enters their rulings there.
 * Copies of the findings that they dispute are appended to `disputed`, unless that is NULL.
 */
int referee_await_tests(const struct referee *referee, double seconds, struct findings *disputed,
			struct error *err);

/* Gives the caller's own copy of a finding its tests' ruling, if there is one by now. */
void referee_catch_up(const struct referee *referee, struct finding *finding);

/* Ends the tests that still run, and decides the findings that were awaiting them. */
void referee_end_tests(const struct referee *referee);

/* Leaves a claim unjudged for good, because its call could not be read. `reason` must be redacted. */
void referee_reject_unreadable(struct finding *finding, const char *reason);

/* Enters the challenge's ruling on a confirmed finding. `reason` must be redacted. */
void referee_take_ruling(struct finding *finding, bool stands, struct span reason);

/* Confirms a finding without running anything. Only the benchmark's baseline, which has no proofs, may. */
void referee_accept_unproven(struct finding *finding, struct repo *repo, const struct oid *head);
