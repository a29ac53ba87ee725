/* repo/checkout.h: writes a tree's files, and those of its submodules, as git would check them out. */
#pragma once

#include "repo/draft.h"
#include "repo/tree.h"
#include "util/observer.h"

/* The tree itself, or a submodule whose commit is on this machine. */
struct checkout_part {
	struct repo *repo; /* owned, but for the first part's */
	char *prefix;	   /* "" or "path/" */
	struct oid tree;
	struct listing listing;
};

struct checkout {
	ARRAY(struct checkout_part) parts; /* each after the one that holds it */
	struct digest key;		   /* of all that will be written */
	const struct halt *halt;
};

#define AUTO_CHECKOUT AUTO(checkout_release) struct checkout

void checkout_release(struct checkout *checkout);

/* Gives notice of each submodule that is not here. Nothing is fetched for one. */
int checkout_plan(struct checkout *out, struct repo *repo, const struct oid *tree, const struct halt *halt,
		  const struct observer *observer, struct error *err);

/* A draft_recipe's `build`, whose context is a checkout. It saves the tree's placeholders too. */
int checkout_write(void *checkout, struct draft *draft, struct error *err);
