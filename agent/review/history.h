/* agent/review/history.h: what earlier runs and dismissals mean for this review. */
#pragma once

#include "agent/change/change.h"
#include "agent/record/store.h"
#include "agent/review/session.h"

struct history {
	struct records runs;	    /* newest first */
	struct findings dismissals; /* this clone's, to which a run adds the shared ones */
	struct ledger ledger;
};

#define AUTO_HISTORY AUTO(history_release) struct history

void history_release(struct history *history);

/* What cannot be read gets a notice, and is left out. */
void history_load(struct history *out, struct repo *repo, const struct observer *observer);

/* The complete review of the same base, head and settings, unless a later run knows a bug that it lacks. */
struct record *history_reusable(const struct history *history, const struct record *wanted);

/*
 * Brings a stored record up to date with the dismissals. If a verdict changes, the remaining fixes are merged
 * again, though not run again.
 */
void history_refresh(struct record *record, const struct findings *dismissals, struct repo *repo);

/* Whether `run` leaves out, or excuses as old, a proof that is open on `branch` and not dismissed. */
bool history_is_lacking(const struct history *history, const struct record *run, const char *branch,
			bool base_is_own);

/* Appends the proofs that still block `branch`, and that `out` lacks. One that is unclear gets a notice. */
void history_add_open(struct findings *out, const struct history *history, const char *branch,
		      const struct observer *observer);

/*
 * Copies the proofs that earlier reviews of this work left, ready to be judged again. Those that are open or
 * waiting on this branch go to `open`. The latest few of other branches, and of those that have passed since,
 * go to `others`.
 */
void history_carry(struct findings *open, struct findings *others, struct history *history,
		   const struct record *current);

/* Enters a review that has just ended, or been reused, in the stored ledger. */
void history_enter(const struct history *history, struct repo *repo, const struct record *run);

/* The latest review of the same base and head, if it is incomplete. */
const struct record *history_interrupted(const struct history *history, const struct record *current);

/*
 * Finds the latest commit of this branch that a model has reviewed, as it is or before a rebase or merge.
 * `*out` is from that commit to head.
 */
bool history_since(struct range *out, const struct history *history, const struct session *session);
