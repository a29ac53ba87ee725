/* agent/lab/build.h: gives a trial the compiled output that it can share, and has that made if need be. */
#pragma once

#include "agent/lab/workplace.h"

/* A trial that is about to run. Everything is borrowed. */
struct build_site {
	struct lab *lab;
	const struct trial *trial;
	const struct workplace *place;
	struct lab_sandbox *guest;
	const struct sandbox_job *job; /* the trial's, as yet without its script and its builds */
};

/*
 * Runs the job on the builds that it may have. A build that goes wrong is done without, so this fails only as
 * sandbox_run does.
 */
int build_and_run(const struct build_site *site, struct sandbox_result *out, struct error *err);
