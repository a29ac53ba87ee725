/* agent/lab/setup.h: installs one side's dependencies into a cached layer, and explains a failure. */
#pragma once

#include "agent/lab/lab.h"
#include "repo/snapshot.h"

struct setup {
	const struct lab_options *lab;
	const char *store;
	const struct stack *stacks; /* of both sides */
	enum side side;
	const struct snapshot *snapshot; /* of that side */
};

/* Grows by a run each time that the set-up command itself fails. */
struct setup_failure {
	struct evidence runs;
	bool excused; /* the network, a time limit or the sandbox may be the cause */
};

#define AUTO_SETUP_FAILURE AUTO(setup_failure_release) struct setup_failure

void setup_failure_release(struct setup_failure *failure);

int setup_obtain(struct cache_entry *layer, const struct setup *setup, struct setup_failure *failure,
		 struct error *err);
