#include "cli/commit.h"

#include "agent/review/committed.h"
#include "patch/disk.h"
#include "util/path.h"

static void push_paths(struct strvec *arguments, const char *magic, const char *root,
		       const struct edits *edits)
{
	strvec_push(arguments, "--");
	EACH(edit, edits)
		strvec_pushf(arguments, ":(%s)%s/%s", magic, root, edit->path);
}

static int git_on_paths(struct repo *repo, struct buf *out, const char *const *command, const char *root,
			const struct edits *edits, struct error *err)
{
	AUTO_STRVEC arguments = {0};

	strvec_push_all(&arguments, command);
	push_paths(&arguments, "literal", root, edits);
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

/* Lists the paths, other than those of `edits`, in which HEAD differs from the tree `before`. */
static int list_others(struct buf *out, struct repo *repo, const struct oid *before, const char *root,
		       const struct edits *edits, struct error *err)
{
	AUTO_STRVEC arguments = {0};

	strvec_push_all(&arguments, STRINGS("diff-tree", "-r", "-z", "--name-only",
					    "--ignore-submodules=none", before->hex, "HEAD"));
	push_paths(&arguments, "literal,exclude", root, edits);
	return repo_git(repo, out, strvec_strings(&arguments), err);
}

/*
 * Copies `edits` with what a formatting hook made of them. The commit holds that, so undoing it loses
 * nothing.
 */
static void copy_as_committed(struct edits *out, struct repo *repo, const char *root,
			      const struct edits *edits)
{
	struct oid tree = committed_tree(repo);

	EACH(edit, edits) {
		AUTO_FREE char *absolute = xformat("%s/%s", root, edit->path);
		AUTO_CONTENT present = {0};
		bool is_committed =
			disk_read(&present, root, edit->path, &(struct error){0}) == 0 &&
			path_is_within(absolute, repo_root(repo)) &&
			committed_has(repo, &tree, absolute + strlen(repo_root(repo)) + 1, &present);

		*PUSH(out) = (struct edit){
			.path = xstrdup(edit->path),
			.before = content_copy(&edit->before),
			.after = content_copy(is_committed ? &present : &edit->after),
		};
	}
}

/*
 * A hook that runs `git add` puts other work into the commit. It does so in an index that git made for this
 * commit alone, so the user's index needs no repair. `parent` is empty on a branch that had no commit.
 */
static int undo_commit(struct repo *repo, const struct oid *parent, const char *root,
		       const struct edits *edits, struct span others, struct error *err)
{
	AUTO_EDITS committed = {0};
	struct span first;

	span_next(&others, '\0', &first);
	AUTO_FREE char *cause = xformat("a git hook added %.*s%s to the commit", SPAN_ARGS(first),
					others.len ? " and other files" : "");

	copy_as_committed(&committed, repo, root, edits);
	if (repo_git(repo, NULL,
		     *parent->hex
			     ? STRINGS("update-ref", "-m", "assay: take back a commit", "HEAD", parent->hex)
			     : STRINGS("update-ref", "-d", "HEAD"),
		     err) < 0)
		return error_set(
			err, ERROR_FATAL,
			"%s, which could not be taken back: %s\nLook it over with `git show` before you push.",
			cause, err->message);
	error_format(err, ERROR_INPUT,
		     "%s, so the commit was taken back; a hook should add only staged files", cause);
	return take_back(repo, root, &committed, err);
}

int commit_edits(struct repo *repo, const char *root, const struct edits *edits, const char *message,
		 struct error *err)
{
	AUTO_BUF others = {0};
	struct oid parent = {0}, before = committed_tree(repo);

	repo_resolve(repo, &parent, "HEAD", &(struct error){0});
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
	if (list_others(&others, repo, &before, root, edits, err) < 0)
		return error_set(err, ERROR_FATAL,
				 "the commit was made, but not checked: %s\nLook it over with `git show`.",
				 err->message);
	return others.len ? undo_commit(repo, &parent, root, edits, buf_span(&others), err) : 0;
}
