#include "agent/review/renames.h"

#include "repo/tree.h"
#include "util/file.h"

/* A new file that keeps this much of the old one may be the old one, edited. */
#define FIND_COPIES "--find-copies=25%"

/* The one new file that resembles `path`, provided that it is identical. */
static char *only_successor(struct repo *repo, const struct oid *commit, const char *path)
{
	AUTO_BUF listing = {0};
	AUTO_FREE char *successor = NULL;

	repo_git(repo, &listing,
		 STRINGS("diff", "--cached", "-z", "--name-status", FIND_COPIES, "-l0", "--diff-filter=CR",
			 commit->hex, "--"),
		 &(struct error){0});
	struct span rest = buf_span(&listing), status, from, to;

	while (span_next(&rest, '\0', &status) && span_next(&rest, '\0', &from) &&
	       span_next(&rest, '\0', &to)) {
		if (!span_is(from, path))
			continue;
		if (!span_is(status, "R100"))
			return NULL;
		replace(&successor, span_dup(to));
	}
	return TAKE(successor);
}

/* Whether an identical file has left its place too, so that the successor may be that one's. */
static bool twin_has_moved(struct repo *repo, const struct oid *commit, const char *path)
{
	AUTO_LISTING listing = {0};
	struct entry file;
	struct oid tree;
	struct error ignored;

	if (repo_tree_of(repo, &tree, commit, &ignored) < 0 ||
	    tree_find(&file, repo, &tree, path, &ignored) < 0 ||
	    tree_list(&listing, repo, &tree, &ignored) < 0)
		return true;
	EACH(entry, &listing) {
		if (!streq(entry->id.hex, file.id.hex) || streq(entry->path, path))
			continue;
		AUTO_FREE char *absolute = xformat("%s/%s", repo_root(repo), entry->path);

		if (!file_exists(absolute))
			return true;
	}
	return false;
}

static bool has_file(struct repo *repo, const struct oid *tree, const char *path)
{
	struct entry entry;

	return tree_find(&entry, repo, tree, path, &(struct error){0}) < 0 || entry.mode;
}

/* Whether a commit after `commit` has both paths, which makes one a copy of the other. */
static bool stood_together(struct repo *repo, const struct oid *commit, const char *one, const char *other)
{
	AUTO_FREE char *first = xformat(":(literal)%s", one);
	AUTO_FREE char *second = xformat(":(literal)%s", other);
	AUTO_BUF trees = {0};

	if (repo_git(repo, &trees,
		     STRINGS("log", "--format=%T", "--no-show-signature", "--full-history", "HEAD", "--not",
			     commit->hex, "--", first, second),
		     &(struct error){0}) < 0)
		return true;
	for (struct span rest = buf_span(&trees), line; span_next(&rest, '\n', &line);) {
		struct oid tree = oid_of(line);

		if (has_file(repo, &tree, one) && has_file(repo, &tree, other))
			return true;
	}
	return false;
}

char *renames_follow(struct repo *repo, const struct oid *commit, const char *path)
{
	AUTO_FREE char *successor = only_successor(repo, commit, path);

	if (!successor || twin_has_moved(repo, commit, path) || stood_together(repo, commit, path, successor))
		return NULL;
	return TAKE(successor);
}
