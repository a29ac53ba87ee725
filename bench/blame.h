/* bench/blame.h: finds fixes that come with a test, and the commits that may have caused them. */
#pragma once

#include "repo/repo.h"

struct fix_commit {
	struct oid commit, parent;
	char *subject;
	struct strvec tests, code; /* the paths that it changes; prose is in neither */
};

struct fix_commits {
	struct fix_commit *items;
	size_t len;
};

#define AUTO_REMEDIES AUTO(fix_commits_release) struct fix_commits

void fix_commits_release(struct fix_commits *fix_commits);

/*
 * Of the last `depth` commits up to `head`, newest first: those whose message matches `pattern`, and that add
 * to the tests and change a little of the code.
 */
int fix_commits_find(struct fix_commits *out, struct repo *repo, const struct oid *head, size_t depth,
		     const char *pattern, struct error *err);

/* The few commits that last touched the lines which a fix changes, the likeliest first. */
int fix_commit_blame(struct strvec *out, struct repo *repo, const struct fix_commit *fix_commit,
		     struct error *err);
