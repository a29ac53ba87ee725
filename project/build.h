/*
 * project/build.h: how a language compiles a tree once, for all the runs on it.
 *
 * Before a run, each of its languages may plan a build: a command of ours, whose compiled output is then laid
 * under that run and under later ones. A build must execute no code of a proof, and its tool must never take
 * the output for fresh where it is stale. When in doubt, plan nothing: the run then compiles for itself.
 */
#pragma once

#include "project/fileset.h"
#include "project/shell.h"

/* One run. Its edits have the bytes that the sandbox will hold, and none of the three is NULL. */
struct build_request {
	const struct stacks *stacks; /* those of the run's projects that are in this language */
	struct fileset *files;	     /* the whole tree, without the edits */
	const char *top;	     /* where the sandbox has that */
	const char *command;	     /* it starts at the top of the tree */
	const struct edits *edits;   /* such as a fix; all but the proof's */
	const struct edits *proof;
	/* Laid over the edits. `before` is the file that each replaces. */
	const struct edits *decoy;
	bool is_suite;
	bool is_repeated; /* the same command is expected to run on the same tree again */
};

struct build_plan {
	/*
	 * What makes the build. It runs with the variables and services of the run, and is kept if it exits
	 * with 0. If this is empty, the run only gets the builds that there are.
	 */
	struct buf command;
	/* What the build is made with. A run's edit with the same bytes gets the time that it had there. */
	struct edits edits;
	struct buf script; /* shell lines to run before the run's own command, if it gets a build */
	/* On a build, a decoy keeps the time of the file that it replaces, so the tool sees no change. */
	bool backdates_decoy;
};

#define AUTO_BUILD_PLAN AUTO(build_plan_release) struct build_plan

void build_plan_release(struct build_plan *plan);

struct build_recipe {
	/*
	 * Globs as in .gitignore, from the top of the tree and from the sandbox's home, of what a build
	 * keeps. A build that changes any other file in the tree is not kept.
	 */
	const char *const *outputs;
	/* Returns false if the run must get no build at all. The same plan is carried out only once. */
	bool (*plan)(struct build_plan *out, const struct build_request *request);
	/*
	 * Whether the tool is sure to compile again as needed if a run has this edit and a build did not, or
	 * the other way round. Runs share builds if they have the same side and set-up, and differ only in
	 * such edits. NULL means that it notices none.
	 */
	bool (*notices)(const struct edit *edit, bool of_proof);
	/*
	 * Its builds may be laid over each other, so each starts from the finished ones. Otherwise a run gets
	 * one.
	 */
	bool merges;
};

extern const struct build_recipe go_build, rust_build, c_build;
