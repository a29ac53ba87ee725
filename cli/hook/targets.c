#include "cli/hook/targets.h"

#include "repo/ancestry.h"
#include "repo/branch.h"
#include "util/lookup.h"

#define REVIEWS_ASKED 5 /* about their ancestry, which costs a process each */

/* What this clone knows of the remote. */
struct remote {
	char *option; /* for rev-list: its tracking refs */
	struct default_branches defaults;
	char *default_ref; /* its default branch as it names it, "refs/heads/main"; may be NULL */
};

static void remote_release(struct remote *remote)
{
	free(remote->option);
	default_branches_release(&remote->defaults);
	free(remote->default_ref);
}

static void target_release(struct target *target)
{
	free(target->name);
	free(target->branch);
	free(target->base);
	strvec_release(&target->covers);
}

void targets_release(struct targets *targets)
{
	RELEASE_ALL(targets, target_release);
}

static int remote_load(struct remote *out, const struct push *push, struct error *err)
{
	if (default_branches_find(&out->defaults, push->repo, push->remote, err) < 0)
		return -1;
	const char *slash = out->defaults.remote.name ? strchr(out->defaults.remote.name, '/') : NULL;

	/* A URL, or a remote that was never fetched, is taken to have what the others have. */
	out->option = out->defaults.remote_is_known ? xformat("--remotes=%s/*", push->remote)
						    : xstrdup("--remotes");
	if (slash)
		out->default_ref = xformat("refs/heads/%s", slash + 1);
	return 0;
}

/* Of these commits, the ones that no other contains. */
static int keep_independent(struct strvec *commits, struct repo *repo, struct error *err)
{
	AUTO_STRVEC arguments = {0};
	AUTO_BUF ids = {0};

	if (commits->len < 2)
		return 0;
	strvec_push_all(&arguments, STRINGS("merge-base", "--independent"));
	strvec_push_all(&arguments, strvec_strings(commits));
	if (repo_git(repo, &ids, strvec_strings(&arguments), err) < 0)
		return -1;
	strvec_release(commits);
	for (struct span rest = buf_span(&ids), line; span_next_line(&rest, &line);)
		strvec_adopt(commits, span_dup(line));
	strvec_sort(commits);
	return 0;
}

/* The latest commits of head's history that are published. Returns 1 if head itself is not, else 0 or -1. */
static int find_published(struct strvec *out, const struct target *target, const struct push *push,
			  const struct remote *remote, struct error *err)
{
	const char *others[] = {target->update->remote_id, remote->defaults.remote.name,
				remote->defaults.upstream.name};
	AUTO_STRVEC arguments = {0};
	AUTO_BUF commits = {0};

	strvec_push_all(&arguments, STRINGS("rev-list", "--boundary", "--ignore-missing", target->head.hex,
					    "--not", remote->option));
	for (size_t i = 0; i < COUNT(others); i++)
		if (others[i] && *others[i] != '-')
			strvec_push(&arguments, others[i]);
	strvec_push(&arguments, "--");
	if (repo_git(push->repo, &commits, strvec_strings(&arguments), err) < 0)
		return -1;
	for (struct span rest = buf_span(&commits), line; span_next_line(&rest, &line);)
		if (span_eat(&line, "-"))
			strvec_adopt(out, span_dup(line));
	return keep_independent(out, push->repo, err) < 0 ? -1 : commits.len > 0;
}

/* The branch that head left, and where: assay.base, or else the nearer of the default branches. */
static const char *find_fork(struct oid *out, const struct target *target, const struct push *push,
			     const struct remote *remote)
{
	*out = ancestry_merge_base(push->repo, push->base, target->head.hex);
	if (*out->hex && !streq(out->hex, target->head.hex))
		return push->base;
	struct oid upstream =
		ancestry_merge_base(push->repo, remote->defaults.upstream.name, target->head.hex);

	*out = ancestry_merge_base(push->repo, remote->defaults.remote.name, target->head.hex);
	if (*upstream.hex && !(*out->hex && ancestry_contains(push->repo, out->hex, upstream.hex))) {
		*out = upstream;
		return remote->defaults.upstream.name;
	}
	return *out->hex ? remote->defaults.remote.name : NULL;
}

/* Whether the commits from `fork` to `published` have had a review here. */
static bool was_reviewed(const struct push *push, const char *fork, const char *published)
{
	size_t asked = 0;

	EACH(run, push->runs) {
		if (!record_has_models_work(run) || !streq(run->base, fork))
			continue;
		if (streq(run->head, published))
			return true;
		if (asked++ < REVIEWS_ASKED && ancestry_contains(push->repo, run->head, published))
			return true;
	}
	return false;
}

static int start_from(struct target *target, const char *published)
{
	target->base = xstrdup(published);
	target->base_is_pushed = true;
	return !streq(published, target->head.hex);
}

/* Returns 1 if there is anything to review, else 0 or -1. */
static int choose_base(struct target *target, const struct push *push, const struct remote *remote,
		       struct error *err)
{
	AUTO_STRVEC published = {0};
	struct oid fork;

	if (streq(target->update->remote_ref, remote->default_ref)) {
		fork = ancestry_merge_base(push->repo, target->update->remote_id, target->head.hex);
		if (!*fork.hex)
			fork = ancestry_merge_base(push->repo, remote->defaults.remote.name,
						   target->head.hex);
		if (*fork.hex)
			return start_from(target, fork.hex);
	}
	int is_new = find_published(&published, target, push, remote, err);

	if (is_new <= 0)
		return is_new;
	const char *branch = find_fork(&fork, target, push, remote);

	target->fork = fork;
	if (!branch)
		return published.len ? start_from(target, published.items[0]) : 1;
	/* After a merge of the default branch, only the fork leaves that branch's commits out. */
	if (published.len == 1 && !streq(published.items[0], fork.hex) &&
	    ancestry_contains(push->repo, published.items[0], fork.hex) &&
	    !was_reviewed(push, fork.hex, published.items[0]))
		return start_from(target, published.items[0]);
	target->base = xstrdup(branch);
	return 1;
}

static bool is_tag(const struct update *update)
{
	return starts_with(update->remote_ref, "refs/tags/");
}

static void name_target(struct target *target, struct repo *repo)
{
	struct span local = span_of(target->update->local_ref), remote = span_of(target->update->remote_ref);

	if (span_eat(&local, "refs/heads/"))
		target->branch = span_dup(local);
	else if (span_is(local, "HEAD"))
		target->branch = branch_name_of(repo, "HEAD");
	if (span_eat(&remote, "refs/heads/") && !target->branch)
		target->branch = span_dup(remote);
	span_eat(&remote, "refs/tags/");
	target->name = target->branch ? xstrdup(target->branch) : span_dup(remote.len ? remote : local);
}

/* A tag of a file, and git's notes, hold no code to review. */
static int list_commits(struct targets *out, const struct push *push, struct error *err)
{
	EACH(update, push->updates) {
		struct target target = {.update = update};

		if (starts_with(update->remote_ref, "refs/notes/"))
			continue;
		if (repo_resolve(push->repo, &target.head, update->local_id, err) == 0)
			*PUSH(out) = target;
		else if (err->kind == ERROR_HALTED || starts_with(update->remote_ref, "refs/heads/"))
			return -1;
	}
	return 0;
}

/* Lower comes first. Of two refs with one commit, the first is the one that is reviewed. */
enum rank {
	RANK_DEFAULT_BRANCH,
	RANK_BRANCH,
	RANK_TAG,
	RANK_UNREVIEWED, /* added to one of those */
	RANKS = 2 * RANK_UNREVIEWED,
};

static int rank_of(const struct target *target, const struct push *push, const struct remote *remote)
{
	int rank = is_tag(target->update) ? RANK_TAG : RANK_BRANCH;

	if (streq(target->update->remote_ref, remote->default_ref))
		rank = RANK_DEFAULT_BRANCH;
	EACH(run, push->runs)
		if (streq(run->head, target->head.hex) && run->complete)
			return rank;
	return rank + RANK_UNREVIEWED;
}

int targets_find(struct targets *out, const struct push *push, struct error *err)
{
	AUTO(remote_release) struct remote remote = {0};
	AUTO_TARGETS all = {0};
	AUTO_STRVEC tips = {0};
	AUTO_LOOKUP seen = {0};

	if (remote_load(&remote, push, err) < 0 || list_commits(&all, push, err) < 0)
		return -1;
	EACH(candidate, &all)
		strvec_push(&tips, candidate->head.hex);
	if (keep_independent(&tips, push->repo, err) < 0)
		return -1;
	for (int turn = 0; turn < RANKS; turn++) {
		EACH(candidate, &all) {
			AUTO(target_release) struct target target = *candidate;

			/* A tag inside another pushed ref's history is covered by that ref's review. */
			if (rank_of(candidate, push, &remote) != turn ||
			    lookup_find(&seen, span_of(candidate->head.hex)) ||
			    (is_tag(candidate->update) && !strvec_sorted_has(&tips, candidate->head.hex)))
				continue;
			int wanted = choose_base(&target, push, &remote, err);

			if (wanted < 0)
				return -1;
			if (!wanted)
				continue;
			lookup_add(&seen, span_of(candidate->head.hex), 0);
			name_target(&target, push->repo);
			*PUSH(out) = TAKE(target);
		}
	}
	return 0;
}
