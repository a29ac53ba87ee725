/* agent/review/history.h: what earlier runs and dismissals mean for this review. */
#pragma once

#include "agent/change/change.h"
#include "agent/record/store.h"
#include "agent/review/session.h"

struct history {
	struct records runs; /* newest first */
	struct findings dismissals;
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

/*
 * A proof is open on a branch from the review that confirms it there until a review of the same branch sees
 * it pass. That it passes on another branch, which never had the bug, says nothing.
 */
bool history_is_open(const struct history *history, const char *id, const char *branch);

/* Whether the run holds the latest copy of a proof that is open on its branch. */
bool history_needs(const struct history *history, const struct record *run);

/* Whether a proof that is open on `branch`, and not dismissed, is missing from `run`. */
bool history_is_lacking(const struct history *history, const struct record *run, const char *branch);

/* Whether a stored run has already found that this proof neither passes nor shows its bug. */
bool history_was_unclear(const struct history *history, const char *id);

/*
 * Copies the proofs that earlier reviews of this work confirmed, ready to be judged again. Those that are
 * open go to `open`, and the latest few of the others to `settled`.
 */
void history_carry(struct findings *open, struct findings *settled, const struct history *history,
		   const struct record *current);

/* The latest review of the same base and head, if it is incomplete. */
const struct record *history_interrupted(const struct history *history, const struct record *current);

/* Finds the latest commit of this branch with a complete review. `*out` is from that commit to head. */
bool history_since(struct range *out, const struct history *history, const struct session *session);
