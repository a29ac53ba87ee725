/* agent/review/stored_fix.h: a stored fix, as edits to the bytes that were reviewed. */
#pragma once

#include "agent/record/record.h"
#include "patch/rebase.h"
#include "repo/repo.h"

struct stored_fix {
	struct repo *repo;
	struct oid head_tree; /* of the commit that is checked out */
	struct edits edits;
	struct siblings siblings; /* the fix of each finding */
};

#define AUTO_STORED_FIX AUTO(stored_fix_release) struct stored_fix

void stored_fix_release(struct stored_fix *fix);

/* The fix of `only`, or with NULL the record's combined one. Fails if the reviewed bytes cannot be had. */
int stored_fix_open(struct stored_fix *out, struct repo *repo, const struct record *record,
		    const struct finding *only, struct error *err);

/* What is left to do of the fix in the work tree; in the commit that is checked out. */
int stored_fix_for_work_tree(struct edits *out, const struct stored_fix *fix, struct error *err);
int stored_fix_for_head(struct edits *out, const struct stored_fix *fix, struct error *err);
