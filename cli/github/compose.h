/* cli/github/compose.h: the bodies of the requests that publish a review. */
#pragma once

#include "cli/github/reconcile.h"

/*
 * A review of the new findings. Each gets a comment on its line if `files`, the pull request's list, has
 * that line in its diff; the others go into the review's body. `*count` is how many found room.
 */
cJSON *compose_review(size_t *count, const struct record *record, const struct news *news,
		      const cJSON *files);

/* The whole report, and what has become of the bugs in `remarks`. */
void compose_summary(struct remark *out, const struct record *record, const struct remarks *remarks);
