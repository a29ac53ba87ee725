#include "repo/ancestry.h"

char *ancestry_branch(struct repo *repo, const char *revision)
{
	AUTO_BUF name = {0};

	repo_git(repo, &name,
		 STRINGS("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision),
		 &(struct error){0});
	struct span ref = span_trim(buf_span(&name));

	return span_eat(&ref, "refs/heads/") ? span_dup(ref) : NULL;
}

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
