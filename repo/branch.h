/* repo/branch.h: which branches are a repository's default ones, and which branch a revision names. */
#pragma once

#include "repo/repo.h"

struct branch {
	char *name; /* "origin/main" or "main"; NULL if there is no such branch */
	struct oid tip;
};

struct default_branches {
	struct branch remote;	/* of the remote that was asked about; failing that, of origin or another */
	struct branch upstream; /* of a remote called upstream, as a fork has */
	struct branch local;
	bool remote_is_known; /* whether this clone has any ref of the remote that was asked about */
};

#define AUTO_DEFAULT_BRANCHES AUTO(default_branches_release) struct default_branches

void default_branches_release(struct default_branches *defaults);

/*
 * A remote's default branch is the one that its HEAD names, or else the first of main, master, trunk and
 * develop. The local one is main or master; or trunk or develop, unless the remotes have a HEAD, main or
 * master.
 */
int default_branches_find(struct default_branches *out, struct repo *repo, const char *remote,
			  struct error *err);

/* The local branch that a revision such as "HEAD" or "topic" names, or NULL. The caller frees it. */
char *branch_name_of(struct repo *repo, const char *revision);
