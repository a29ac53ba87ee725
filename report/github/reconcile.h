/*
 * report/github/reconcile.h: compares a review with what was reported before: what is new, and what is fixed.
 */
#pragma once

#include "agent/record/record.h"
#include "repo/repo.h"
#include "report/github/comment.h"

/* Borrowed from a record. */
struct new_findings {
	const struct finding **items;
	size_t len;
};

/*
 * Lists the confirmed findings that no comment reports yet. Marks each reported bug that is fixed, and its
 * comment as changed. `repo` must hold the record's head.
 */
int reconcile(struct new_findings *out, struct comments *comments, const struct record *record,
	      struct repo *repo, struct error *err);
