#include "repo/ancestry.h"

bool ancestry_contains(struct repo *repo, const char *commit, const char *ancestor)
{
	const char *const *question =
		STRINGS("merge-base", "--is-ancestor", "--end-of-options", ancestor, commit);

	return repo_git(repo, NULL, question, &(struct error){0}) == 0;
}

struct oid ancestry_merge_base(struct repo *repo, const char *one, const char *other)
{
	AUTO_BUF id = {0};

	if (one && *one)
		repo_git(repo, &id, STRINGS("merge-base", "--end-of-options", one, other),
			 &(struct error){0});
	return oid_of(buf_span(&id));
}
