/* repo/remote.h: the user's remotes, and fetching from one into the cache. No ref of the user's moves. */
#pragma once

#include "repo/repo.h"

struct remote {
	char *name; /* or a URL, for one that is not configured */
	char *url;
	char *host;	  /* in lower case, with no port; NULL for a folder */
	char *repository; /* the last two parts of its path, without ".git" */
};

struct remotes {
	struct remote *items;
	size_t len;
};

#define AUTO_REMOTES AUTO(remotes_release) struct remotes

void remotes_release(struct remotes *remotes);

/* "upstream" comes first, and then "origin". */
int remotes_list(struct remotes *out, struct repo *repo, struct error *err);

/* The address holds until the next is added. */
const struct remote *remotes_add(struct remotes *remotes, const char *name, const char *url);

struct remote_access {
	const struct remote *remote;
	const char *token; /* to send in place of git's own credentials, over HTTP; or NULL */
	const struct halt *halt;
};

/* The commit that a full ref names there; empty if it has no such ref. */
int remote_tip(struct oid *out, struct repo *repo, const struct remote_access *access, const char *ref,
	       struct error *err);

/*
 * Fetches full refs or commit ids, with their history, into the objects that assay keeps for the repository.
 */
int remote_fetch(struct repo *repo, const struct remote_access *access, const char *const *wanted,
		 struct error *err);
