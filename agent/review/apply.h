/* agent/review/apply.h: works out what a patch or a stored fix would do to a work tree. It writes nothing. */
#pragma once

#include "agent/record/record.h"
#include "repo/repo.h"

/*
 * In each call, a refusal is an ERROR_INPUT, and what is already applied adds no edit. None lets work that
 * git lacks be deleted.
 */

/* A V4A patch, for the files below `root`. */
int apply_plan_patch(struct edits *out, const char *root, struct span patch, struct error *err);

/*
 * Merges the fix of `only`, or with NULL the record's combined one, from the reviewed bytes into the work
 * tree.
 */
int apply_plan_fix(struct edits *out, struct repo *repo, const struct record *record,
		   const struct finding *only, struct error *err);

/* Refuses if a commit of `edits`, which apply_plan_fix gave, would hold only a part of the fix. */
int apply_check_whole(const struct edits *edits, struct repo *repo, const struct record *record,
		      const struct finding *only, struct error *err);

/* Whether apply_plan_fix includes this finding's fix. */
bool apply_includes(const struct finding *finding, const struct finding *only);

/* Adds the files of a finding's proof. It overwrites nothing. */
int apply_plan_proof(struct edits *out, const char *root, const struct finding *finding, struct error *err);
