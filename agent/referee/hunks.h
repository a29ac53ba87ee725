/* agent/referee/hunks.h: a change taken apart, so that any of its hunks can be made or undone alone. */
#pragma once

#include "agent/referee/referee.h"
#include "util/diff.h"

struct changed_hunk {
	const struct edit *file;
	struct difference difference; /* unused if only one side has the file */
	bool in_test;
	bool chosen;
};

struct hunk_set {
	struct edits files;
	ARRAY(struct changed_hunk) hunks;
};

#define AUTO_HUNK_SET AUTO(hunk_set_release) struct hunk_set

void hunk_set_release(struct hunk_set *set);

/*
 * The hunks that lead from the side `from` to the other. Links, submodules and prose that holds no test are
 * left out.
 */
int hunk_set_load(struct hunk_set *out, const struct referee *referee, enum side from, struct error *err);

/* Appends the edits that the chosen hunks make. */
void hunk_set_apply(struct edits *out, const struct hunk_set *set);
