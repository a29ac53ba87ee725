#include "repo/range.h"

#include "repo/branch.h"
#include "repo/plumbing.h"
#include "repo/uncommitted.h"

/* A branch that head may have left, and the commit at which it did. */
struct candidate {
	const char *name; /* NULL if there is no such branch */
	struct oid tip, fork;
	bool local;
};

/* Leaves `fork` empty if the two have no commit in common. */
static int find_fork(struct candidate *candidate, struct repo *repo, const struct oid *head,
		     struct error *err)
{
	AUTO_PROCESS_RESULT result = {0};
	struct plumbing call = {.arguments = STRINGS("merge-base", candidate->tip.hex, head->hex),
				.own_objects = true};

	if (plumbing_run(&result, repo, &call, err) < 0)
		return -1;
	if (result.status > 1)
		return error_set(err, ERROR_FATAL, "git merge-base failed: %.*s",
				 SPAN_ARGS(plumbing_complaint(&result)));
	candidate->fork = oid_of(buf_span(&result.out));
	return 0;
}

static long distance(struct repo *repo, const struct oid *from, const struct oid *to)
{
	AUTO_BUF count = {0};

	repo_git(repo, &count, STRINGS("rev-list", "--count", to->hex, "--not", from->hex, "--"),
		 &(struct error){0});
	return strtol(buf_text(&count), NULL, 10);
}

static bool is_better(struct repo *repo, const struct candidate *candidate, const struct candidate *best,
		      const struct oid *head)
{
	if (!*candidate->fork.hex || !best)
		return *candidate->fork.hex;
	/* On main itself, the change is what has not been pushed yet. */
	if (streq(candidate->fork.hex, best->fork.hex) ||
	    (candidate->local && streq(candidate->fork.hex, head->hex)))
		return false;
	return distance(repo, &candidate->fork, head) < distance(repo, &best->fork, head);
}

/* Base is the fork that is nearest to head. */
static int choose_fork(struct range *out, struct repo *repo, struct candidate *candidates, size_t count,
		       const struct oid *head, struct error *err)
{
	const struct candidate *first = NULL, *best = NULL;

	for (struct candidate *candidate = candidates; candidate < candidates + count; candidate++) {
		if (!candidate->name || (best && streq(best->tip.hex, candidate->tip.hex)))
			continue;
		if (find_fork(candidate, repo, head, err) < 0)
			return -1;
		if (is_better(repo, candidate, best, head))
			best = candidate;
		first = first ? first : candidate;
	}
	if (!first)
		return error_set(
			err, ERROR_INPUT,
			"there is no default branch to compare with (origin/HEAD, main or master); %s"
			"name one with --base, or for good with `git config assay.base BRANCH`",
			repo->shallow ? "this clone is shallow, so `git fetch --unshallow origin "
					"main:refs/remotes/origin/main`, or "
				      : "");
	if (!best)
		return error_set(err, ERROR_INPUT, "head and %s have no commit in common; %s", first->name,
				 repo->shallow ? "this clone is shallow, so run `git fetch --unshallow` "
						 "(with actions/checkout, set `fetch-depth: 0`)"
					       : "name an ancestor of head with --base");
	out->commit[SIDE_BASE] = best->fork;
	snprintf(out->how, sizeof(out->how), "merge base with %s", best->name);
	return 0;
}

static int choose_base(struct range *out, struct repo *repo, const struct range_request *request,
		       const struct oid *head, struct error *err)
{
	AUTO_DEFAULT_BRANCHES defaults = {0};

	if (request->base) {
		struct candidate named = {.name = request->base_name ? request->base_name : request->base};

		return repo_resolve(repo, &named.tip, request->base, err) < 0
			       ? -1
			       : choose_fork(out, repo, &named, 1, head, err);
	}
	if (default_branches_find(&defaults, repo, "origin", err) < 0)
		return -1;
	struct candidate candidates[] = {
		{defaults.remote.name, defaults.remote.tip},
		{defaults.upstream.name, defaults.upstream.tip},
		{defaults.local.name, defaults.local.tip, .local = true},
	};

	return choose_fork(out, repo, candidates, COUNT(candidates), head, err);
}

static int find_trees(struct range *range, struct repo *repo, struct error *err)
{
	AUTO_FREE char *base = xformat("%s^{tree}", range->commit[SIDE_BASE].hex);
	AUTO_FREE char *head = xformat("%s^{tree}", range->commit[SIDE_HEAD].hex);
	AUTO_BUF trees = {0};

	if (repo_git(repo, &trees, STRINGS("rev-parse", base, head), err) < 0)
		return -1;
	struct span rest = buf_span(&trees), line;

	for (size_t side = 0; side < COUNT(range->tree) && span_next_line(&rest, &line); side++)
		range->tree[side] = oid_of(line);
	return 0;
}

int range_resolve(struct range *out, struct repo *repo, const struct range_request *request,
		  struct error *err)
{
	struct range range = {.uncommitted = request->staged || request->worktree};
	struct oid tip = {0};

	if ((request->head != NULL) + request->staged + request->worktree > 1)
		return error_set(err, ERROR_INPUT, "give only one of --head, --staged and --worktree");
	bool unborn = repo_resolve(repo, &tip, request->head ? request->head : "HEAD", err) < 0;

	if (unborn && (!range.uncommitted || request->base || err->kind == ERROR_HALTED))
		return -1;
	if (unborn || request->from_nothing) {
		range.commit[SIDE_BASE] = oid_of(span_of(EMPTY_TREE));
		snprintf(range.how, sizeof(range.how), "the empty tree");
	} else if (range.uncommitted && !request->base) {
		range.commit[SIDE_BASE] = tip;
		snprintf(range.how, sizeof(range.how), "HEAD");
	} else if (choose_base(&range, repo, request, &tip, err) < 0) {
		return -1;
	}
	range.commit[SIDE_HEAD] = tip;
	if (range.uncommitted && uncommitted_store(&range.commit[SIDE_HEAD], repo, unborn ? NULL : &tip,
						   request->worktree, err) < 0)
		return -1;
	if (find_trees(&range, repo, err) < 0)
		return -1;
	*out = range;
	return 0;
}
