/* agent/review/progress.h: which of the changed files the model has finished with, and why not the others. */
#pragma once

#include "agent/change/change.h"
#include "agent/record/record.h"

struct progress {
	struct record *record;
	const struct change *whole;
	const struct change *shown; /* what the model is to review: the whole, or what is new in it */
	size_t parts_done;	    /* of `shown` */
	const char *why_unread;	    /* why no model reads any of it, or NULL */
};

/* Passes over the parts that an interrupted review of the same change had finished. */
void progress_resume(struct progress *progress, const struct record *interrupted);

/* Makes the record list every changed file, as things stand. */
void progress_save(const struct progress *progress);

/* Makes the record incomplete if there is source that no conversation could be shown. */
void progress_check(const struct progress *progress);
