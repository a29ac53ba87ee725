/* bench/blame.h: finds fixes that come with a test, and the commits that may have caused them. */
#pragma once

#include "repo/repo.h"

struct remedy {
	struct oid commit, parent;
	char *subject;
	struct strvec tests, code; /* the paths that it changes; prose is in neither */
};

struct remedies {
	struct remedy *items;
	size_t len;
};

#define AUTO_REMEDIES AUTO(remedies_release) struct remedies

void remedies_release(struct remedies *remedies);

/*
 * Of the last `depth` commits up to `head`, newest first: those whose message matches `pattern`, and that add
 * to the tests and change a little of the code.
 */
int remedies_find(struct remedies *out, struct repo *repo, const struct oid *head, size_t depth,
		  const char *pattern, struct error *err);

/* The few commits that last touched the lines which a remedy changes, the likeliest first. */
int remedy_blame(struct strvec *out, struct repo *repo, const struct remedy *remedy, struct error *err);
