/*
 * agent/referee/fix.h: turns a finding's patch into edits, and verified edits into the forms that are stored.
 */
#pragma once

#include "agent/record/finding.h"
#include "repo/repo.h"
#include "util/hash.h"

/* Replaces `*out` with what a V4A patch does to a tree. It is left empty on failure. */
int fix_plan(struct edits *out, struct repo *repo, const struct oid *tree, const char *patch,
	     struct error *err);

/* Sets a finding's `fix` from the patch that a model has just written, forgiving what is plainly meant. */
int fix_plan_submitted(struct finding *finding, struct repo *repo, const struct oid *head, struct error *err);

/* Makes the finding's `patch`, `diff` and `fix_lines` from its `fix`. Fails if V4A cannot express that. */
int fix_emit(struct finding *finding, struct error *err);

/* The same files give the same key, in whatever order the fixes were merged. */
struct digest fix_key(const struct edits *fix);
