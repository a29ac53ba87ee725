/* cli/recall.h: looks up the run or the finding that the user means. Nothing here prints. */
#pragma once

#include "agent/change/repo.h"
#include "agent/record/record.h"

#define NOTHING_REVIEWED "nothing has been reviewed here yet; run `assay review`"

/*
 * Loads a run, brought up to date with this repository's dismissals. `name` is a run's id or a unique prefix,
 * a finding's id, a run's folder or review.json, or a receipt. NULL means the review last made or reused,
 * preferring one of what is checked out. `repo` may be NULL if `name` is a path. Errors are ERROR_INPUT.
 */
int recall_run(struct record *out, struct repo *repo, const char *name, struct error *err);

/* Loads the latest run that has a finding with this id or unique prefix. `*finding` points into `out`. */
int recall_finding(struct record *out, struct finding **finding, struct repo *repo, const char *name,
		   struct error *err);

/* recall_finding if `name` can only be a finding's; otherwise recall_run, which leaves `*finding` alone. */
int recall_either(struct record *out, struct finding **finding, struct repo *repo, const char *name,
		  struct error *err);

/* Whether `name` is a run's folder, a review.json or a receipt, and so needs no repository. */
bool recall_is_path(const char *name);

/* Whether `name` has the form of a finding's id, or of a prefix that is long enough. */
bool recall_is_finding(const char *name);

/* Appends the events.jsonl of a run that was recalled by `name`. */
int recall_trail(struct buf *out, const struct record *run, const char *name, struct error *err);
