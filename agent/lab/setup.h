/* agent/lab/setup.h: installs one tree's dependencies into a cached layer, and explains a failure. */
#pragma once

#include "agent/lab/lab.h"
#include "repo/snapshot.h"

struct setup {
	const struct lab_options *lab;
	const char *store;
	const struct stack *stack;
	const char *tree;  /* as trial_tree has it */
	struct digest key; /* names the layer in the cache, and so decides whom it serves */
	const struct snapshot *snapshot;
	const struct edits *edits; /* made over the snapshot first; may be NULL */
};

/* Grows by a run each time that the set-up command itself fails. */
struct setup_failure {
	struct evidence runs;
	bool excused; /* the network, a time limit, the sandbox or what the host lacks may be the cause */
};

#define AUTO_SETUP_FAILURE AUTO(setup_failure_release) struct setup_failure

void setup_failure_release(struct setup_failure *failure);

/* Options for a sandbox, which borrow from the arguments. `layers` may be NULL. */
struct sandbox_options setup_sandbox(const struct lab_options *lab, const char *store,
				     const struct strvec *mounts, const char *const *layers);

/*
 * Holds the layer, first running the set-up if the cache has none. If the command fails, the error explains
 * why and `failure` gets the run. Several threads may call it at once.
 */
int setup_obtain(struct cache_entry *layer, const struct setup *setup, struct setup_failure *failure,
		 struct error *err);
