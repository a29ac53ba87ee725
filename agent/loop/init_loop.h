/* agent/loop/init_loop.h: the conversation in which the model looks for a .assay that works. */
#pragma once

#include "agent/loop/loop.h"

struct proposer {
	/*
	 * Tries the text of a .assay and appends what happened. Returns 1 if nothing is left to mend, else 0
	 * or -1. An ERROR_INPUT goes back to the model.
	 */
	int (*try)(struct buf *answer, void *context, struct span file, struct error *err);
	void *context;
};

/*
 * Succeeds when a proposal passes, or when the model gives up: its reason then becomes the record's summary.
 */
int init_loop_run(const struct loop *loop, const struct proposer *proposer, struct span brief,
		  struct error *err);
