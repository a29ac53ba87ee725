/* cli/stored.h: looks up the run or the finding that the user means. Nothing here prints. */
#pragma once

#include "agent/record/record.h"
#include "repo/repo.h"

#define NOTHING_REVIEWED "nothing has been reviewed here yet; run `assay review`"

/*
 * Loads a run, brought up to date with this repository's dismissals. `name` is a run's id or a unique prefix,
 * a finding's id, a run's folder or review.json, or a receipt. NULL means the review last made or reused,
 * preferring one of what is checked out. `repo` may be NULL if `name` is a path. Errors are ERROR_INPUT.
 */
int stored_run(struct record *out, struct repo *repo, const char *name, struct error *err);

/* Loads the latest run that judged a finding with this id or unique prefix. `*finding` points into `out`. */
int stored_finding(struct record *out, struct finding **finding, struct repo *repo, const char *name,
		   struct error *err);

/* stored_finding if `name` can only be a finding's; otherwise stored_run, which leaves `*finding` alone. */
int stored_either(struct record *out, struct finding **finding, struct repo *repo, const char *name,
		  struct error *err);

/* Whether `name` is a run's folder, a review.json or a receipt, and so needs no repository. */
bool stored_is_path(const char *name);

/* Whether `name` has the form of a finding's id, or of a prefix that is long enough. */
bool stored_is_finding(const char *name);

/* Appends the events.jsonl of a run that was recalled by `name`. */
int stored_trail(struct buf *out, const struct record *run, const char *name, struct error *err);
