/* agent/lab/build.h: gives a trial the compiled output that it can share, and has that made if need be. */
#pragma once

#include "agent/lab/build_shelf.h"
#include "agent/lab/workplace.h"

/* A trial that is about to run. Everything is borrowed. */
struct build_site {
	struct lab *lab;
	const struct trial *trial;
	const struct workplace *place;
	struct sandbox *sandbox;
	const struct sandbox_job *job; /* the trial's, as yet without builds */
};

/*
 * Adds the builds to lay under the job to `loan`, and lines for its prelude to `script`. A build that goes
 * wrong is done without, so this fails only if the trial is halted or the sandbox is lost.
 */
int build_provide(struct build_loan *loan, struct buf *script, const struct build_site *site,
		  struct error *err);
