#include "cli/commit.h"

#include "agent/review/committed.h"
#include "patch/disk.h"

static int git_on_paths(struct repo *repo, struct buf *out, const char *const *command, const char *root,
			const struct edits *edits, struct error *err)
{
	AUTO_STRVEC arguments = {0};

	strvec_push_all(&arguments, command);
	strvec_push(&arguments, "--");
	EACH(edit, edits)
		strvec_pushf(&arguments, ":(literal)%s/%s", root, edit->path);
	return repo_git(repo, out, strvec_strings(&arguments), err);
}

/* `git status` says nothing of a file that is marked assume-unchanged or skip-worktree. */
static int check_hidden(struct repo *repo, const char *root, const struct edits *edits, struct error *err)
{
	AUTO_BUF listing = {0};
	struct oid head = committed_tree(repo);

	if (git_on_paths(repo, &listing, STRINGS("ls-files", "-v", "-z"), root, edits, err) < 0)
		return -1;
	for (struct span rest = buf_span(&listing), entry; span_next(&rest, '\0', &entry);) {
		const char *path = span_skip(entry, 2).data;
		AUTO_CONTENT present = {0};

		if (toupper((unsigned char)*entry.data) == 'S')
			return error_set(
				err, ERROR_INPUT,
				"git does not commit %s, which is marked skip-worktree; clear that with "
				"`git update-index --no-skip-worktree`, or go without --commit",
				path);
		if (!islower((unsigned char)*entry.data))
			continue;
		if (disk_read(&present, repo_root(repo), path, err) < 0)
			return -1;
		if (!committed_has(repo, &head, path, &present))
			return error_set(
				err, ERROR_INPUT,
				"%s has uncommitted work of yours, which assume-unchanged hides from `git status`; "
				"go without --commit",
				path);
	}
	return 0;
}

int commit_check(struct repo *repo, const char *root, const struct edits *edits, struct error *err)
{
	AUTO_BUF status = {0};
	struct span first;

	for (const char *const *ref = STRINGS("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"); *ref; ref++)
		if (repo_resolve(repo, &(struct oid){0}, *ref, err) == 0)
			return error_set(
				err, ERROR_INPUT,
				"a merge, cherry-pick or revert is under way; finish it, or go without --commit");
	if (git_on_paths(repo, &status,
			 STRINGS("status", "--porcelain", "-z", "--untracked-files=all", "--ignored"), root,
			 edits, err) < 0)
		return -1;
	if (span_next(&(struct span){status.data, status.len}, '\0', &first))
		return error_set(
			err, ERROR_INPUT,
			"%.*s has uncommitted work of yours; commit or stash it, or go without --commit",
			SPAN_ARGS(span_skip(first, 3)));
	return check_hidden(repo, root, edits, err);
}

static int take_back(struct repo *repo, const char *root, const struct edits *edits, struct error *err)
{
	AUTO_EDITS undo = {0};
	struct error failure;

	EACH(edit, edits)
		*PUSH(&undo) = (struct edit){
			.path = xstrdup(edit->path),
			.before = content_copy(&edit->after),
			.after = content_copy(&edit->before),
		};
	git_on_paths(repo, NULL, STRINGS("reset", "--quiet"), root, edits, &failure);
	if (disk_apply(root, &undo, &failure) < 0)
		return error_set(
			err, ERROR_FATAL,
			"%s\nThe patch stays applied, since its files have changed again; commit them yourself.",
			err->message);
	return error_set(err, ERROR_INPUT, "%s\nMend that, or go without --commit.", err->message);
}

int commit_edits(struct repo *repo, const char *root, const struct edits *edits, const char *message,
		 struct error *err)
{
	if (disk_apply(root, edits, err) < 0)
		return -1;
	/* --only takes no path that the index has not heard of. */
	AUTO_EDITS added = {0};

	EACH(edit, edits)
		if (!edit->before.exists)
			edits_put(&added, edit->path, span_of(""));
	if ((added.len &&
	     git_on_paths(repo, NULL, STRINGS("add", "--intent-to-add"), root, &added, err) < 0) ||
	    git_on_paths(repo, NULL, STRINGS("commit", "--quiet", "--only", "--message", message), root,
			 edits, err) < 0)
		return take_back(repo, root, edits, err);
	return 0;
}
