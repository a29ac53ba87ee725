/*
 * agent/lab/lab.h: where commands run on base and on head. It brings together the trees, the set-up
 * layers and the sandboxes, each on first need. Any thread may use one.
 */
#pragma once

#include "agent/record/evidence.h"
#include "agent/record/trail.h"
#include "project/fileset.h"
#include "project/stack.h"
#include "repo/range.h"
#include "sandbox/sandbox.h"
#include "util/cache.h"

/* Everything is borrowed, and must outlive the lab. */
struct lab_options {
	struct repo *repo;
	const struct range *range;
	enum sandbox_kind sandbox;
	struct stack_overrides overrides;
	const char *const *setup_variables; /* names in our environment, passed to set-up alone */

	const struct halt *halt;
	const struct observer *observer;
	struct trail *trail;
};

struct trial {
	const char *purpose; /* for the trail: a gate or a tool */
	enum side side;
	bool with_fix; /* the edits include one; if it changes the stack's key, it gets its own set-up */
	const char *command;
	const struct edits *edits; /* with bytes as git stores them; may be NULL */
	const struct edits
		*proof;		/* those of the edits that are a proof's, and so shape no set-up; or NULL */
	const char *const *env; /* NAME=value, over the stack's */
	const char *const *watched; /* see struct sandbox_job, as for the next three */
	const char *const *collect;
	int scratch;
	size_t output_limit;
	double timeout; /* native seconds; emulation gets more */
};

/* "base", "head" or "head+fix". */
const char *trial_tree(const struct trial *trial);

struct lab;

#define AUTO_LAB AUTO(lab_release) struct lab

/* Quick: works out head's stack, and starts nothing. */
int lab_open(struct lab **out, const struct lab_options *options, struct error *err);
void lab_release(struct lab **lab);

/* Head's stack is known from the start, base's once that side is ready. */
const struct stack *lab_stack(const struct lab *lab, enum side side);

/* Lists the files of a side's tree. */
int lab_files(const struct lab *lab, enum side side, struct fileset *out, struct error *err);

/* Sets a side up and boots its sandbox, once. A failure is remembered, and given to every later caller. */
int lab_ready(struct lab *lab, enum side side, struct error *err);

/* After head failed to get ready: the runs which show that the change itself broke the set-up, or NULL. */
const struct evidence *lab_broken_setup(const struct lab *lab);

/* Names all that decides a command's result on a side that is ready. */
struct digest lab_key(const struct lab *lab, enum side side, const char *command);

/*
 * As sandbox_run. The output comes back redacted and without colour, but collected files as they are. If a
 * fix's own set-up fails, the result is a failed run with that set-up's output.
 */
int lab_run(struct lab *lab, const struct trial *trial, struct sandbox_result *out, struct error *err);
