/*
 * project/plan.h: the projects of one tree, each with the stack that runs it. One thread at a time may use
 * it.
 */
#pragma once

#include "project/config.h"
#include "project/stack.h"

/* Everything is borrowed, and must outlive the plan. */
struct plan_options {
	struct repo *repo;
	const char *setup, *test; /* the user's, for the whole repository; as in struct stack_overrides */
	const char *const *mounts, *const *hosts;
	const struct project_config *config;
	struct stack_places places;
};

/* Must not move once open. */
struct plan {
	const struct plan_options *options;
	struct oid tree;
	struct fileset files;
	struct projects projects; /* never empty */
	struct stack *stacks;	  /* one for each; its root is NULL until it is asked for */
};

#define AUTO_PLAN AUTO(plan_release) struct plan

int plan_open(struct plan *out, const struct plan_options *options, const struct oid *tree,
	      struct error *err);
void plan_release(struct plan *plan);

/* Works a project's stack out on first need. It lasts as long as the plan. */
int plan_stack(const struct stack **out, struct plan *plan, size_t index, struct error *err);

/* The same for what this tree has in place of another tree's project. If it has none, the stack is empty. */
int plan_counterpart(const struct stack **out, struct plan *plan, const struct project *project,
		     struct error *err);

/* Whether the user has chosen the suite of a project, which may be NULL, or said that it has none. */
bool plan_test_is_given(const struct plan *plan, const struct project *project);

/* Whether the two have the same toolchains, services and variables. */
bool stack_runs_alike(const struct stack *head, const struct stack *base);

/* What head declares and will not get, where base did not want it or got it; or NULL. */
const char *stack_newly_lacks(const struct stack *head, const struct stack *base);
