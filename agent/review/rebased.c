#include "agent/review/rebased.h"

#include "patch/patch.h"
#include "repo/tree.h"

#define COMMITS_TRIED "10"

/* A change, as its two trees and the sorted paths in which they differ. */
struct tree_change {
	struct oid tree[2];
	struct strvec paths;
};

#define AUTO_TREE_CHANGE AUTO(tree_change_release) struct tree_change

static void tree_change_release(struct tree_change *change)
{
	strvec_release(&change->paths);
}

static bool compare_trees(struct tree_change *out, struct repo *repo, struct span base, struct span head)
{
	struct oid commits[] = {oid_of(base), oid_of(head)};

	for (size_t side = 0; side < COUNT(commits); side++)
		if (repo_tree_of(repo, &out->tree[side], &commits[side], &(struct error){0}) < 0)
			return false;
	bool whole = tree_changed_paths(&out->paths, repo, &out->tree[SIDE_BASE], &out->tree[SIDE_HEAD]);

	strvec_sort(&out->paths);
	return whole;
}

static bool is_same_entry(const struct entry *a, const struct entry *b)
{
	return a->mode == b->mode && (!a->mode || streq(a->id.hex, b->id.hex));
}

/* The file's four versions: before and after the change, on the old base and on the new. */
enum version {
	OLD_BASE,
	OLD_HEAD,
	NEW_BASE,
	NEW_HEAD,
	VERSIONS
};

/* If the new base has changed the file too, head must hold exactly the merge of the two changes. */
static bool changes_alike(struct repo *repo, const char *path, const struct tree_change *old,
			  const struct tree_change *new)
{
	struct entry entries[VERSIONS];
	struct buf texts[VERSIONS] = {0};
	struct error ignored;
	AUTO_BUF merged = {0};
	bool alike = true;

	for (size_t i = 0; i < VERSIONS; i++)
		if (tree_find(&entries[i], repo, &(i < NEW_BASE ? old : new)->tree[i % 2], path, &ignored) <
		    0)
			return false;
	if (is_same_entry(&entries[OLD_BASE], &entries[NEW_BASE]))
		return is_same_entry(&entries[OLD_HEAD], &entries[NEW_HEAD]);
	for (size_t i = 0; alike && i < VERSIONS; i++)
		alike = entry_is_file(&entries[i]) && entries[i].mode == entries[i % 2].mode &&
			object_read(&texts[i], repo, &entries[i].id, &ignored) == 0;
	alike = alike &&
		merge_lines(&merged, buf_span(&texts[OLD_BASE]), buf_span(&texts[NEW_BASE]),
			    buf_span(&texts[OLD_HEAD])) &&
		span_equal(buf_span(&merged), buf_span(&texts[NEW_HEAD]));
	for (size_t i = 0; i < VERSIONS; i++)
		buf_release(&texts[i]);
	return alike;
}

static bool is_same_change(struct repo *repo, const struct tree_change *old, const struct oid *base,
			   struct span head)
{
	AUTO_TREE_CHANGE new = {0};

	if (!compare_trees(&new, repo, span_of(base->hex), head) || new.paths.len != old->paths.len)
		return false;
	EACH(path, &old->paths)
		if (!strvec_sorted_has(&new.paths, *path) || !changes_alike(repo, *path, old, &new))
			return false;
	return true;
}

struct oid rebased_find(struct repo *repo, const struct record *run, const struct range *range)
{
	const struct oid *base = &range->commit[SIDE_BASE];
	AUTO_TREE_CHANGE old = {0};
	AUTO_BUF commits = {0};

	if (!compare_trees(&old, repo, span_of(run->base), span_of(run->head)) ||
	    repo_git(repo, &commits,
		     STRINGS("rev-list", "--first-parent", ("--max-count=" COMMITS_TRIED),
			     range->commit[SIDE_HEAD].hex, "--not", base->hex, "--"),
		     &(struct error){0}) < 0)
		return (struct oid){0};
	for (struct span rest = buf_span(&commits), commit; span_next_line(&rest, &commit);)
		if (is_same_change(repo, &old, base, commit))
			return oid_of(commit);
	return (struct oid){0};
}
