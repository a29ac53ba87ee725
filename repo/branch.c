#include "repo/branch.h"

#define REMOTES "refs/remotes/"
#define HEADS "refs/heads/"

static const char *const usual_names[] = {"HEAD", "main", "master", NULL};
static const char *const rare_names[] = {"trunk", "develop", NULL};

void default_branches_release(struct default_branches *defaults)
{
	free(defaults->remote.name);
	free(defaults->upstream.name);
	free(defaults->local.name);
	*defaults = (struct default_branches){0};
}

/*
 * Finds the first of `names` below `prefix`. `refs` has a line for each ref: its name, id and target, if any.
 */
static bool find_first(struct branch *out, struct span refs, const char *prefix, const char *const *names)
{
	for (; *names; names++) {
		AUTO_FREE char *wanted = xformat("%s%s", prefix, *names);

		for (struct span rest = refs, line, ref, id; span_next_line(&rest, &line);) {
			if (!span_next(&line, ' ', &ref) || !span_is(ref, wanted) ||
			    !span_next(&line, ' ', &id))
				continue;
			struct span name = line.len ? line : ref;

			if (!span_eat(&name, REMOTES))
				span_eat(&name, HEADS);
			*out = (struct branch){span_dup(name), oid_of(id)};
			return true;
		}
	}
	return false;
}

/* Does nothing if `out` is already filled. Returns whether it found a branch under one of the usual names. */
static bool find_on_remote(struct branch *out, struct span refs, struct span remote)
{
	AUTO_FREE char *prefix = xformat(REMOTES "%.*s/", SPAN_ARGS(remote));

	if (out->name)
		return false;
	if (find_first(out, refs, prefix, usual_names))
		return true;
	find_first(out, refs, prefix, rare_names);
	return false;
}

static bool find_on_any_remote(struct branch *out, struct span refs)
{
	struct span rest = refs, line, remote, last = {0};
	bool is_usual = false;

	while (span_next_line(&rest, &line)) {
		if (span_eat(&line, REMOTES) && span_next(&line, '/', &remote) && !span_equal(remote, last)) {
			is_usual |= find_on_remote(out, refs, remote);
			last = remote;
		}
	}
	return is_usual;
}

int default_branches_find(struct default_branches *out, struct repo *repo, const char *remote,
			  struct error *err)
{
	AUTO_FREE char *prefix = xformat(REMOTES "%s/", remote);
	AUTO_BUF listing = {0};

	if (repo_git(repo, &listing,
		     STRINGS("for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/remotes",
			     "refs/heads/main", "refs/heads/master", "refs/heads/trunk",
			     "refs/heads/develop"),
		     err) < 0)
		return -1;
	struct span refs = buf_span(&listing);
	bool has_usual = find_on_remote(&out->remote, refs, span_of(remote));

	has_usual |= find_on_remote(&out->remote, refs, span_of("origin"));
	has_usual |= find_on_remote(&out->upstream, refs, span_of("upstream"));
	if (!out->upstream.name)
		has_usual |= find_on_any_remote(&out->remote, refs);
	if (!find_first(&out->local, refs, HEADS, usual_names) && !has_usual)
		find_first(&out->local, refs, HEADS, rare_names);
	out->remote_is_known = span_has(refs, span_of(prefix));
	return 0;
}

char *branch_name_of(struct repo *repo, const char *revision)
{
	AUTO_BUF name = {0};

	repo_git(repo, &name,
		 STRINGS("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision),
		 &(struct error){0});
	struct span ref = span_trim(buf_span(&name));

	return span_eat(&ref, HEADS) ? span_dup(ref) : NULL;
}
