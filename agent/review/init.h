/*
 * agent/review/init.h: finds a .assay with which the projects' tests pass. It writes nothing of the user's.
 */
#pragma once

#include "agent/referee/readiness.h"
#include "agent/review/session.h"

struct init_project {
	struct record_project project;
	struct readiness readiness;
};

/* What one .assay has led to. */
struct init_trial {
	char *file; /* its text, with only what was verified; NULL if no test passed */
	ARRAY(struct init_project) projects;
	size_t ready, unready;
};

#define AUTO_INIT_TRIAL AUTO(init_trial_release) struct init_trial

void init_trial_release(struct init_trial *trial);

/*
 * Tries the `existing` file or else what is detected, and then the model's proposals, and gives the best.
 * `folders` limits the projects, unless it is empty. The record gets the cost, the model's last words, and
 * why the search ended early if it did. Fails only for a usage error.
 */
int init_run(struct init_trial *out, const struct request *request, const struct content *existing,
	     const struct strvec *folders, struct record *record, struct error *err);
