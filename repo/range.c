#include "repo/range.h"

#include "repo/plumbing.h"
#include "repo/uncommitted.h"

#include <stdio.h>

/* A branch that head may have left. */
struct candidate {
	struct span name;
	struct oid tip, fork;
	bool local;
};

struct candidates {
	struct candidate *items;
	size_t len;
	struct buf refs; /* "id name target" lines, which the names point into */
};

static void candidates_release(struct candidates *candidates)
{
	free(candidates->items);
	buf_release(&candidates->refs);
}

/* Adds the first ref that is `prefix` followed by one of `names`. */
static bool add_first(struct candidates *out, const char *prefix, const char *const *names)
{
	for (; *names; names++) {
		for (struct span rest = buf_span(&out->refs), line; span_next_line(&rest, &line);) {
			struct span id, ref, tail;

			if (!span_next(&line, ' ', &id) || !span_next(&line, ' ', &ref))
				continue;
			tail = ref;
			if (!span_eat(&tail, prefix) || !span_is(tail, *names))
				continue;
			struct candidate *candidate = PUSH(out);

			*candidate = (struct candidate){.name = line.len ? line : ref, .tip = oid_of(id)};
			candidate->local = span_eat(&candidate->name, "refs/heads/");
			span_eat(&candidate->name, "refs/remotes/");
			return true;
		}
	}
	return false;
}

static int find_candidates(struct candidates *out, struct repo *repo, struct error *err)
{
	const char *const *defaults = STRINGS("HEAD", "main", "master");
	const char *const *others = STRINGS("trunk", "develop");

	if (repo_git(repo, &out->refs,
		     STRINGS("for-each-ref", "--format=%(objectname) %(refname) %(symref)",
			     "refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master",
			     "refs/remotes/origin/trunk", "refs/remotes/origin/develop", "refs/heads/main",
			     "refs/heads/master", "refs/heads/trunk", "refs/heads/develop"),
		     err) < 0)
		return -1;
	add_first(out, "refs/remotes/origin/", defaults);
	add_first(out, "refs/remotes/upstream/", defaults);
	const char *remote = strstr(buf_text(&out->refs), "refs/remotes/");

	if (!out->len && remote) {
		size_t len = strlen("refs/remotes/");
		AUTO_FREE char *prefix =
			span_dup((struct span){remote, len + strcspn(remote + len, "/") + 1});

		add_first(out, prefix, defaults);
	}
	add_first(out, "refs/heads/", STRINGS("main", "master"));
	if (!out->len) {
		add_first(out, "refs/remotes/origin/", others);
		add_first(out, "refs/heads/", others);
	}
	if (!out->len)
		return error_set(
			err, ERROR_INPUT,
			"there is no default branch to compare with (origin/HEAD, main or master); %s"
			"name one with --base, or for good with `git config assay.base BRANCH`",
			repo->shallow ? "this clone is shallow, so `git fetch --unshallow origin "
					"main:refs/remotes/origin/main`, or "
				      : "");
	return 0;
}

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

static int choose_base(struct range *out, struct repo *repo, const char *base, const struct oid *head,
		       struct error *err)
{
	AUTO(candidates_release) struct candidates candidates = {0};
	const struct candidate *best = NULL;

	if (base)
		PUSH(&candidates)->name = span_of(base);
	if (base ? repo_resolve(repo, &candidates.items->tip, base, err) < 0
		 : find_candidates(&candidates, repo, err) < 0)
		return -1;
	EACH(candidate, &candidates) {
		if (best && streq(best->tip.hex, candidate->tip.hex))
			continue;
		if (find_fork(candidate, repo, head, err) < 0)
			return -1;
		if (is_better(repo, candidate, best, head))
			best = candidate;
	}
	if (!best)
		return error_set(err, ERROR_INPUT, "head and %.*s have no commit in common; %s",
				 SPAN_ARGS(candidates.items->name),
				 repo->shallow ? "this clone is shallow, so run `git fetch --unshallow` "
						 "(with actions/checkout, set `fetch-depth: 0`)"
					       : "name an ancestor of head with --base");
	out->commit[SIDE_BASE] = best->fork;
	snprintf(out->how, sizeof(out->how), "merge base with %.*s", SPAN_ARGS(best->name));
	return 0;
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
	} else if (choose_base(&range, repo, request->base, &tip, err) < 0) {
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
