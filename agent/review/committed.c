#include "agent/review/committed.h"

#include "patch/parse.h"
#include "patch/paths.h"
#include "patch/rebase.h"
#include "repo/plumbing.h"
#include "util/file.h"
#include "util/path.h"

struct oid committed_tree(struct repo *repo)
{
	struct oid commit, tree = oid_of(span_of(EMPTY_TREE));
	struct error ignored;

	if (repo_resolve(repo, &commit, "HEAD", &ignored) == 0)
		repo_tree_of(repo, &tree, &commit, &ignored);
	return tree;
}

bool committed_has(struct repo *repo, const struct oid *tree, const char *path, const struct content *content)
{
	AUTO_CONTENT committed = {0};

	return repo_read(repo, &committed, tree, path, &(struct error){0}) == 0 &&
	       committed.exists == content->exists &&
	       rebase_is_same(buf_span(&committed.bytes), buf_span(&content->bytes));
}

/* Lists the paths whose present content goes nowhere: it is deleted, or another file takes its place. */
static void list_discarded(struct strvec *out, const struct edits *edits, struct span patch)
{
	AUTO_FREE const struct edit **partners = paths_pair_moves(edits);
	AUTO_OPERATIONS operations = {0};
	AUTO_LOOKUP deleted = {0};

	operations_parse(&operations, patch, &(struct error){0});
	EACH(operation, &operations)
		if (operation->kind == OPERATION_DELETE)
			lookup_add(&deleted, span_of(operation->path), 0);
	EACH(edit, edits)
		if (edit->before.exists && !partners[edit - edits->items] &&
		    (!edit->after.exists || lookup_find(&deleted, span_of(edit->path))))
			strvec_push(out, edit->path);
}

/* Asks the disk and not git, so that a repository which git refuses to open still counts. */
static bool is_under_git(const char *folder)
{
	AUTO_FREE char *marker = xformat("%s/.git", folder);
	AUTO_FREE char *parent = span_dup(path_folder(folder));

	return getenv("GIT_DIR") || file_exists(marker) || (*folder && is_under_git(parent));
}

int committed_check_deletions(const char *folder, const struct edits *edits, struct span patch,
			      struct error *err)
{
	AUTO_STRVEC discarded = {0};
	AUTO_REPO *repo = NULL;

	list_discarded(&discarded, edits, patch);
	if (!discarded.len || !is_under_git(folder))
		return 0;
	if (repo_open(&repo, NULL, err) < 0)
		return error_set(err, ERROR_INPUT, "cannot tell whether %s is committed: %s",
				 discarded.items[0], err->message);
	struct oid head = committed_tree(repo);

	EACH(path, &discarded) {
		AUTO_FREE char *absolute = xformat("%s/%s", folder, *path);

		if (!path_is_within(absolute, repo_root(repo)) ||
		    !committed_has(repo, &head, absolute + strlen(repo_root(repo)) + 1,
				   &edits_find(edits, *path)->before))
			return error_set(
				err, ERROR_INPUT,
				"%s would be deleted, and it holds work that is not committed; commit it first, or "
				"delete it yourself",
				*path);
	}
	return 0;
}
