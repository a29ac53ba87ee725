/* cli/github/reconcile.h: compares a review with what was reported before: what is new, and what is fixed. */
#pragma once

#include "agent/change/repo.h"
#include "agent/record/record.h"
#include "cli/github/remark.h"

/* Borrowed from a record. */
struct news {
	const struct finding **items;
	size_t len;
};

void news_release(struct news *news);

/*
 * Lists the confirmed findings that no remark reports yet. Marks each reported bug that is fixed, and its
 * remark as changed. `repo` must hold the record's head.
 */
int reconcile(struct news *out, struct remarks *remarks, const struct record *record, struct repo *repo,
	      struct error *err);
