/*
 * agent/referee/riders.h: whether a proof is a test that the project's suite would keep running. Its files
 * ride in a run of the whole suite with its fix, and the runner's report tells whether it found them.
 */
#pragma once

#include "agent/lab/suite.h"

/* One proof. Its files are borrowed. */
struct rider {
	const struct edits *files;
	const struct edit *test; /* the one among them that holds the test */
	enum membership membership;
};

struct riders {
	struct rider *items;
	size_t len;
};

#define AUTO_RIDERS AUTO(array_release) struct riders

/* The file of a judged proof that looks like a test and that its command runs, or NULL. */
const struct edit *rider_test_of(const struct finding *finding);

/* Adds a proof, unless the fix or another proof has one of its paths. */
void riders_add(struct riders *riders, struct rider rider, const struct edits *fix);

void riders_gather_files(struct edits *out, const struct riders *riders);

/* Learns what it can from a run of `suite` that went well with the riders, by the tests that `head` lacks. */
void riders_read(struct riders *riders, const struct suite *suite, const struct suite_result *head,
		 const struct suite_result *run);

/* The same from a run that went wrong with the riders, and well without them. */
void riders_blame(struct riders *riders, const struct suite_result *head, const struct suite_result *run);
