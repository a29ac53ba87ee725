#include "agent/review/apply.h"

#include "agent/change/learn.h"
#include "agent/review/committed.h"
#include "agent/review/stored_fix.h"
#include "patch/disk.h"
#include "patch/patch.h"
#include "repo/ancestry.h"
#include "repo/branch.h"
#include "util/secret.h"
#include "util/text.h"

/* Swaps what the hunks add and remove. Returns how many more lines they add than they remove. */
static long reverse_hunks(struct buf *out, struct span patch)
{
	long growth = 0;

	for (struct span line; span_next_line(&patch, &line);) {
		if (span_eat(&line, "+")) {
			buf_putc(out, '-');
			growth++;
		} else if (span_eat(&line, "-")) {
			buf_putc(out, '+');
			growth--;
		}
		buf_add(out, line);
		buf_putc(out, '\n');
	}
	return growth;
}

static int read_undone(void *undone, const char *path, struct content *out, struct error *err)
{
	const struct edit *edit = edits_find(undone, path);

	(void)err;
	if (edit)
		*out = content_copy(&edit->after);
	return 0;
}

/* Whether undoing the patch and applying it again gives the files as they are. */
static bool round_trips(const char *root, struct span patch, struct span reverse)
{
	AUTO_EDITS undone = {0};
	AUTO_EDITS redone = {0};
	struct error err;

	if (disk_plan(&undone, root, reverse, &err) < 0 ||
	    v4a_plan(&redone, patch, &(struct patch_source){read_undone, &undone}, &err) < 0)
		return false;
	EACH(edit, &redone) {
		const struct edit *present = edits_find(&undone, edit->path);

		if (!present || !content_equal(&edit->after, &present->before))
			return false;
	}
	return redone.len;
}

/* A tag may stand for a value that only another file shows to be a secret. */
static void learn_for(struct span patch)
{
	AUTO_REPO *repo = NULL;

	if (span_has(patch, span_of(REDACTED_MARK)) && repo_open(&repo, NULL, &(struct error){0}) == 0)
		learn_secrets(repo, &(struct range){.tree[SIDE_HEAD] = committed_tree(repo)});
}

int apply_plan_patch(struct edits *out, const char *root, struct span patch, struct error *err)
{
	AUTO_BUF text = {0};
	AUTO_BUF reverse = {0};

	learn_for(patch);
	int status = disk_plan(out, root, patch, err);

	if (text_decode(&text, patch, &(struct error){0}) < 0)
		return status;
	long growth = reverse_hunks(&reverse, buf_span(&text));

	/* A patch that adds lines may well fit twice; one that only removes them can always be undone. */
	if ((status < 0 || growth > 0) && round_trips(root, patch, buf_span(&reverse))) {
		edits_release(out);
		return 0;
	}
	return status < 0 ? -1 : committed_check_deletions(root, out, patch, err);
}

bool apply_includes(const struct finding *finding, const struct finding *only)
{
	return only ? finding == only
		    : finding_verdict(finding) == VERDICT_CONFIRMED && finding_patch(finding) &&
			       !finding->separate;
}

/* Whether HEAD and the work tree have every file of the reviewed change as it was before that change. */
static bool is_before_change(const struct stored_fix *fix, const struct record *record)
{
	struct oid base = oid_of(span_of(record->base)), base_tree;
	struct error ignored;

	if (!record->files.len || repo_tree_of(fix->repo, &base_tree, &base, &ignored) < 0)
		return false;
	EACH(file, &record->files) {
		AUTO_CONTENT present = {0};

		if (disk_read(&present, repo_root(fix->repo), file->path, &ignored) < 0 ||
		    !committed_has(fix->repo, &base_tree, file->path, &present) ||
		    !committed_has(fix->repo, &fix->head_tree, file->path, &present))
			return false;
	}
	return true;
}

/* Whether the bugs are known to be absent from base. */
static bool came_with_change(const struct record *record, const struct finding *only)
{
	EACH(finding, &record->findings)
		if (apply_includes(finding, only) &&
		    (finding->carried_from || finding_verdict(finding) != VERDICT_CONFIRMED))
			return false;
	return !record->base_is_pushed;
}

/*
 * Whether the branch that is checked out never had the bug. `left` is what the work tree needs of the fix, or
 * NULL if the fix conflicts with it.
 */
static bool lacks_bug(const struct stored_fix *fix, const struct record *record, const struct finding *only,
		      const struct edits *left)
{
	AUTO_FREE char *branch = branch_name_of(fix->repo, "HEAD");
	AUTO_EDITS left_in_head = {0};
	bool is_same_branch = streq(branch, record->branch);

	/* A review of uncommitted work has HEAD for its base, and its own commit is on no branch. */
	if (ancestry_contains(fix->repo, "HEAD", record->head) ||
	    (is_same_branch && streq(record->base_reason, "HEAD")))
		return false;
	if (came_with_change(record, only) && is_before_change(fix, record))
		return true;
	if (stored_fix_for_head(&left_in_head, fix, &(struct error){0}) == 0 && left_in_head.len)
		return false;
	return left ? !left->len : !is_same_branch;
}

static int refuse_fix(const struct record *record, const char *cause, const char *remedy, struct error *err)
{
	return error_set(err, ERROR_INPUT, "the fix was made for %s%s%.10s, and %s\n%s",
			 record->branch ? record->branch : "", record->branch ? " at " : "", record->head,
			 cause, remedy);
}

int apply_plan_fix(struct edits *out, struct repo *repo, const struct record *record,
		   const struct finding *only, struct error *err)
{
	static const char review_again[] =
		"Mend the bug by hand, or run `assay review` on what you have now for a fresh fix.";
	const char *patch = only ? finding_patch(only) : record->patch;
	AUTO_STORED_FIX fix = {0};

	if (!repo_root(repo))
		return error_set(err, ERROR_INPUT, "there is no work tree here; run this in a checkout");
	if (!patch)
		return error_set(err, ERROR_INPUT, "there is no verified fix to apply");
	if (stored_fix_open(&fix, repo, record, only, err) < 0)
		return refuse_fix(record, err->message, review_again, err);
	bool fits = stored_fix_for_work_tree(out, &fix, err) == 0;

	if (lacks_bug(&fix, record, only, fits ? out : NULL))
		return refuse_fix(record, "this branch does not have the bug that was found there",
				  "Check out what was reviewed, or run `assay review` on this branch.", err);
	if (!fits) {
		error_format(err, ERROR_INPUT, "does not fit the work tree: %s", err->message);
		return refuse_fix(record, err->message, review_again, err);
	}
	return committed_check_deletions(repo_root(repo), out, span_of(patch), err);
}

int apply_check_whole(const struct edits *edits, struct repo *repo, const struct record *record,
		      const struct finding *only, struct error *err)
{
	AUTO_STORED_FIX fix = {0};
	AUTO_EDITS needed = {0};

	if (stored_fix_open(&fix, repo, record, only, err) < 0 || stored_fix_for_head(&needed, &fix, err) < 0)
		return error_set(
			err, ERROR_INPUT,
			"the fix builds on work that is not committed; commit that first, or go without --commit");
	EACH(edit, &needed)
		if (!edits_find(edits, edit->path))
			return error_set(
				err, ERROR_INPUT,
				"%s has a part of the fix that is not committed; commit that first, or go without --commit",
				edit->path);
	return 0;
}

int apply_plan_proof(struct edits *out, const char *root, const struct finding *finding, struct error *err)
{
	EACH(file, &finding->proof) {
		const struct edit *planned = edits_find(out, file->path);
		AUTO_CONTENT present = {0};

		if (disk_read(&present, root, file->path, err) < 0)
			return -1;
		const struct content *taken = planned ? &planned->after : &present;

		if (!taken->exists)
			edits_put(out, file->path, buf_span(&file->after.bytes))->after.executable =
				file->after.executable;
		else if (!rebase_is_same(buf_span(&taken->bytes), buf_span(&file->after.bytes)))
			return error_set(err, ERROR_INPUT, "the proof of %s needs the name %s, which %s; %s",
					 finding->id, file->path, planned ? "another proof uses" : "is taken",
					 planned ? "apply one finding at a time, and rename its test"
						 : "rename that file, or go without --with-tests");
	}
	return 0;
}
