/* agent/lab/workplace.h: what one trial runs with: the layers, variables and services of its projects. */
#pragma once

#include "agent/lab/state.h"
#include "project/shell.h"

struct workplace {
	const struct snapshot *snapshot;
	struct strvec layers, mounts, env;
	struct buf prelude;	       /* without the trial's script, which its builds do not run */
	struct stacks in_shell;	       /* the stacks whose variables the command has */
	struct hasher stacks;	       /* the keys of all that are set up for it */
	struct sandbox_result refusal; /* its status is set if a set-up that the trial needs has failed */
};

#define AUTO_WORKPLACE AUTO(workplace_release) struct workplace

void workplace_release(struct workplace *place);

/*
 * Sets up whatever the trial needs. It does without a project that fails, unless the trial is about that one.
 */
int workplace_arrange(struct workplace *place, struct lab *lab, const struct trial *trial, struct error *err);
