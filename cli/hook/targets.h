/* cli/hook/targets.h: which commits of a push are reviewed, and against what. docs/hook.md has the rules. */
#pragma once

#include "agent/record/store.h"
#include "cli/hook/updates.h"
#include "repo/repo.h"

struct target {
	const struct update *update;
	char *name;   /* for messages: the branch or tag */
	char *branch; /* whose saved proofs it inherits; may be NULL */
	struct oid head;
	char *base;	     /* a revision; NULL for the empty tree */
	bool base_is_pushed; /* see struct request */
	bool owes;	     /* base was moved back over commits that were pushed unreviewed */
	/* The target is only such commits. Its bugs block only if the branch's own target still has them. */
	bool is_debt;
	struct strvec covers; /* the heads of the debts that its review settles */
	struct oid fork;      /* where it left the default branch; empty if it is pushed to that */
};

struct targets {
	struct target *items;
	size_t len;
};

#define AUTO_TARGETS AUTO(targets_release) struct targets

/* Everything is borrowed. */
struct push {
	struct repo *repo;
	const char *remote; /* a name or a URL */
	const char *base;   /* assay.base, or NULL */
	const struct updates *updates;
	const struct records *runs;
};

void targets_release(struct targets *targets);

/*
 * One target for each commit that is new to the remote. Those that have been reviewed come first, so that a
 * slow review cannot use up the time that a known bug needs.
 */
int targets_find(struct targets *out, const struct push *push, struct error *err);
