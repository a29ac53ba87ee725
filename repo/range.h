/* repo/range.h: decides what is compared with what. */
#pragma once

#include "repo/repo.h"

enum side {
	SIDE_BASE,
	SIDE_HEAD,
};

static inline const char *side_name(enum side side)
{
	return side == SIDE_BASE ? "base" : "head";
}

struct range_request {
	const char *base;      /* NULL: the default branch; for staged or worktree changes, HEAD */
	const char *head;      /* NULL: HEAD */
	bool staged, worktree; /* head is a commit that assay makes of the index, or of the files */
	bool from_nothing;     /* base is the empty tree */
	const char *base_name; /* what to call `base`; NULL: as it is spelled */
};

/* Indexed by side. The commit of an empty base is the empty tree's id. */
struct range {
	struct oid commit[2], tree[2];
	char how[256];	  /* how base was chosen: "merge base with origin/main" */
	bool uncommitted; /* head is a commit that assay made */
};

int range_resolve(struct range *out, struct repo *repo, const struct range_request *request,
		  struct error *err);
