/* agent/lab/state.h: the inside of a lab, for the files of this folder that make it up. */
#pragma once

#include "agent/lab/fix_setup.h"
#include "agent/lab/installation.h"
#include "agent/lab/pool.h"
#include "project/selection.h"

/* What the lab keeps for one project, once something has needed it. */
struct lab_project {
	struct installation *installation;
	struct fix_setups fix_setups;
};

struct lab {
	struct lab_options options;
	struct trees trees;
	struct selection selection;
	struct lab_projects in_use; /* the same projects */
	struct once secrets;
	struct pool pool;
	atomic_bool sandbox_works;

	pthread_mutex_t mutex; /* guards the rest */
	struct lab_project *projects;
	ARRAY(struct installation *) installations;
	struct error untried_proof;
};

/* Takes head's snapshot and learns its secrets, once. This comes before any command can print one. */
int lab_begin(struct lab *lab, struct error *err);

/* Redacts a trial's output and takes the colour out of it, and then adds the run to the trail. */
void lab_log_result(struct lab *lab, const struct trial *trial, struct sandbox_result *result);
