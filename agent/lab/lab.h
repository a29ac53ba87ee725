/*
 * agent/lab/lab.h: where commands run on base and on head. It brings together the trees, the set-up
 * layers and the sandboxes, each on first need. Any thread may use one.
 *
 * Its projects are head's. Those that the change concerns are in use: they are set up at once, and every
 * command has them. Any other is set up when a command enters its folder.
 */
#pragma once

#include "agent/record/evidence.h"
#include "agent/record/trail.h"
#include "project/plan.h"
#include "repo/range.h"
#include "sandbox/sandbox.h"
#include "util/cache.h"

/* Everything is borrowed, and must outlive the lab. */
struct lab_options {
	struct repo *repo;
	const struct range *range;
	enum sandbox_kind sandbox;
	const struct image *image; /* NULL: the host's own system */
	struct plan_options plan;
	const char *const *paths;	    /* that count as changed, beside those that are */
	bool all_projects;		    /* are in use, whatever has changed */
	const char *const *setup_variables; /* names in our environment, passed to set-up alone */
	bool for_init;			    /* so a failure does not advise running `assay init` */
	bool withhold_credentials;	    /* set-up gets none of those in the user's mirrors */

	const struct halt *halt;
	const struct observer *observer;
	struct trail *trail;
	atomic_bool *sandbox_works; /* for the lab itself to set */
};

struct meter;

struct trial {
	const char *purpose; /* for the trail: a gate or a tool */
	enum side side;
	const struct project *project; /* whose variables it starts with; NULL for all in use */
	bool with_fix; /* the edits include one; if it changes the stack's key, it gets its own set-up */
	const char *command;
	const char *script; /* shell lines that run first, in the same shell, and are not shown; or NULL */
	const struct edits *edits; /* with bytes as git stores them; may be NULL */
	/*
	 * Files to lay over the edits. Each adds only comments to the file that it replaces, its `before`. Or
	 * NULL.
	 */
	const struct edits *decoy;
	const struct edits
		*proof;		/* those of the edits that are a proof's, and so shape no set-up; or NULL */
	const char *const *env; /* NAME=value, over the stack's */
	const char *const *watched; /* see struct sandbox_job, as for the next three */
	const char *const *collect;
	struct meter *meter; /* for meter_run; or NULL */
	int scratch;
	size_t output_limit;
	double timeout; /* native seconds; emulation gets more */
	bool is_suite;	/* it may take long, so other trials go first */
	bool runs_once; /* a proof that will not run on this tree again, so a build would gain nothing */
	/* Ends this trial alone, with ERROR_HALTED, though not while it waits for a set-up. May be NULL. */
	const struct halt *halt;
};

/* "base", "head" or "head+fix". */
const char *trial_tree(const struct trial *trial);

struct lab;

#define AUTO_LAB AUTO(lab_release) struct lab

/* Projects that a lab owns. */
struct lab_projects {
	const struct project **items;
	size_t len;
};

#define AUTO_LAB_PROJECTS AUTO(array_release) struct lab_projects

/*
 * Finds the projects that are in use and works out their stacks on head. That is quick and starts nothing,
 * unless the toolchains of an image must first be asked for their versions.
 */
int lab_open(struct lab **out, const struct lab_options *options, struct error *err);
void lab_release(struct lab **lab);

const struct projects *lab_all_projects(const struct lab *lab);
const struct lab_projects *lab_in_use(const struct lab *lab);

/* Appends the projects that would be in use for a change to these paths, and that are not. */
int lab_also_concerned(struct lab_projects *out, struct lab *lab, const struct strvec *paths,
		       struct error *err);

/* As selection_tester. */
int lab_tester(const struct project **out, struct lab *lab, const char *path, struct error *err);

/*
 * It is empty if base lacks the project, or if it cannot be worked out, which lab_project_ready then reports.
 */
const struct stack *lab_stack(struct lab *lab, const struct project *project, enum side side);

/* As plan_test_is_given. */
bool lab_test_is_given(const struct lab *lab, const struct project *project);

/* The first thing that the host lacks for a project in use, and how to get it; or NULL. */
const char *lab_problem(struct lab *lab);

/* What the change makes a project in use need that the sandbox cannot give it; or NULL. */
const char *lab_newly_lacks(struct lab *lab, const struct project *project);

/* Lists the files of a side's tree. */
int lab_files(const struct lab *lab, enum side side, struct fileset *out, struct error *err);

/* Sets one project up on a side, once. A failure is remembered, and given to every later caller. */
int lab_project_ready(struct lab *lab, const struct project *project, enum side side, struct error *err);

/*
 * The same for all that are in use, and boots their sandbox. It does without those that fail, unless all do.
 */
int lab_ready(struct lab *lab, enum side side, struct error *err);

/*
 * Whether the sandbox has been seen to run a command, so that a model's findings could be tried. A set-up
 * shows that as it begins. The other two run a command for the purpose if nothing has yet: the first in the
 * sandbox that head's trials will use, and the second in one that needs no set-up.
 */
bool lab_sandbox_works(const struct lab *lab);
int lab_try_sandbox(struct lab *lab, struct error *err);
int lab_try_bare(struct lab *lab, struct error *err);

/*
 * After a project failed to get ready on head: the runs which show that the change broke its set-up, or NULL.
 */
const struct evidence *lab_broken_setup(struct lab *lab, const struct project *project);

/* Fails if a proof has entered a project that could not be set up, and so was never tried. */
int lab_check_proofs(struct lab *lab, struct error *err);

/* Names all that decides the result of a trial that has no edits. */
int lab_key(struct digest *out, struct lab *lab, const struct trial *trial, struct error *err);

/*
 * As sandbox_run. The output comes back redacted and without colour, but collected files as they are. If a
 * set-up that only this trial needs fails, such as a fix's own, the result is a failed run with that set-up's
 * output.
 */
int lab_run(struct lab *lab, const struct trial *trial, struct sandbox_result *out, struct error *err);
