/* report/github/compose.h: the bodies of the requests that publish a review. */
#pragma once

#include "report/github/reconcile.h"

/*
 * A review of the new findings. Each gets a comment on its line if `files`, the pull request's list, has
 * that line in its diff; the others go into the review's body. `*count` is how many found room.
 */
cJSON *compose_review(size_t *count, const struct record *record, const struct new_findings *unreported,
		      const cJSON *files);

/* The whole report, and what has become of the bugs in `comments`. */
void compose_summary(struct comment *out, const struct record *record, const struct comments *comments);
