/* agent/review/backlog.h: the findings that a review has before its model says a word. */
#pragma once

#include "agent/review/history.h"

/* All zero but for the first two is empty. */
struct backlog {
	struct session *session;
	struct history *history;
	struct findings open;	/* to be judged before the model starts, since it must be told of them */
	struct findings others; /* to be judged while it thinks; see history_carry */
	struct findings known;	/* what the model need not find again */
};

void backlog_release(struct backlog *backlog);

/* Takes in the proofs of earlier reviews of this work, and the request's candidates. */
void backlog_gather(struct backlog *backlog);

/* Takes in the claims that a review of the same commits dropped, when what could be run has changed since. */
void backlog_retry_dropped(struct backlog *backlog, const struct record *earlier);

/*
 * Takes over what an interrupted review of the same commits had. If it had the same settings, its
 * verdicts go into the record as they are, and only what it left unjudged is judged.
 */
void backlog_resume(struct backlog *backlog, const struct record *interrupted, bool same_settings);

/* Each fails only if the lab does. The first also completes `known`; the second may run beside it. */
int backlog_judge_open(struct backlog *backlog, struct error *err);
int backlog_judge_others(struct backlog *backlog, struct error *err);
