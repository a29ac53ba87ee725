/*
 * agent/lab/fix_setup.h: a set-up for a fix that changes what head's set-up would install.
 *
 * A model wrote the fix. So the layer is kept under head's tree and the very edits that shaped it, and its
 * set-up gets none of the user's credentials and no host that the change's own set-up would not get.
 */
#pragma once

#include "agent/lab/setup.h"
#include "agent/lab/trees.h"

struct fix_setup {
	struct digest key;	   /* of the edits */
	struct edits edits;	   /* the part of the fix that the set-up sees */
	struct plan plan;	   /* of head with those edits */
	const struct stack *stack; /* the project's in that plan */

	pthread_mutex_t mutex; /* guards the rest */
	struct cache_entry layer;
	struct setup_failure failure;
};

/* Those of one project. The caller sets the first three members, which are borrowed, and the mutex. */
struct fix_setups {
	struct trees *trees;
	const struct project *project;
	const struct stack *stacks[2];

	pthread_mutex_t mutex;
	struct strvec harmless; /* the keys of fixes that head's own set-up serves */
	ARRAY(struct fix_setup *) known;
};

void fix_setups_release(struct fix_setups *setups);

/* The set-up that a trial's fix needs, which is borrowed; or NULL if head's serves. It starts nothing. */
struct fix_setup *fix_setups_find(struct fix_setups *setups, const struct trial *trial);

/* Runs it, once. If it does not work, `failure` has the run. */
int fix_setup_ready(struct fix_setup *setup, const struct fix_setups *setups, struct error *err);
