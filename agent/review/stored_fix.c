#include "agent/review/stored_fix.h"

#include "agent/change/learn.h"
#include "agent/referee/fix.h"
#include "agent/review/apply.h"
#include "agent/review/committed.h"
#include "agent/review/renames.h"
#include "patch/disk.h"
#include "util/file.h"
#include "util/secret.h"
#include "util/text.h"

void stored_fix_release(struct stored_fix *fix)
{
	edits_release(&fix->edits);
	EACH(sibling, &fix->siblings)
		edits_release(&sibling->edits);
	array_release(&fix->siblings);
}

static int read_work_tree(void *context, const char *path, struct content *out, struct error *err)
{
	const struct stored_fix *fix = context;

	return disk_read(out, repo_root(fix->repo), path, err);
}

static int read_head(void *context, const char *path, struct content *out, struct error *err)
{
	const struct stored_fix *fix = context;

	return repo_read(fix->repo, out, &fix->head_tree, path, err);
}

/* Whether the patch changes in `source` the very lines, by number and by text, that it did when verified. */
static bool plans_as_stored(struct edits *out, const struct patch_source *source, const char *patch,
			    const char *stored_diff)
{
	AUTO_EDITS edits = {0};
	AUTO_BUF diff = {0};
	AUTO_BUF repaired = {0};

	if (!stored_diff || v4a_plan(&edits, span_of(patch), source, &(struct error){0}) < 0)
		return false;
	unified_emit(&diff, &edits, span_of(patch));
	text_repair(&repaired, buf_span(&diff));
	if (!rebase_is_same(buf_span(&repaired), span_of(stored_diff)))
		return false;
	*out = TAKE(edits);
	return true;
}

/* `tree` is empty if the reviewed commit is gone. Then HEAD or the work tree may still have its lines. */
static int recover(struct edits *out, struct stored_fix *fix, const struct oid *tree, const char *patch,
		   const char *diff, struct error *err)
{
	if (*tree->hex)
		return fix_plan(out, fix->repo, tree, patch, err);
	if (plans_as_stored(out, &(struct patch_source){read_head, fix}, patch, diff) ||
	    plans_as_stored(out, &(struct patch_source){read_work_tree, fix}, patch, diff))
		return 0;
	return error_set(
		err, ERROR_INPUT,
		"what was reviewed is no longer in this clone, and the files here do not have the bug at the "
		"reviewed lines; fetch that commit if there is one");
}

static void rename_update(struct edits *edits, const char *from, const char *to)
{
	struct edit *edit = edits_find(edits, from);

	if (edit && edit->before.exists && edit->after.exists && !edits_find(edits, to))
		replace(&edit->path, xstrdup(to));
}

static void follow_rename(struct stored_fix *fix, const struct oid *reviewed, const struct edit *edit)
{
	AUTO_FREE char *from = xstrdup(edit->path);
	AUTO_FREE char *absolute = xformat("%s/%s", repo_root(fix->repo), from);

	if (!edit->before.exists || !edit->after.exists || file_exists(absolute))
		return;
	AUTO_FREE char *to = renames_follow(fix->repo, reviewed, from);

	if (!to)
		return;
	rename_update(&fix->edits, from, to);
	EACH(sibling, &fix->siblings)
		rename_update(&sibling->edits, from, to);
}

/*
 * A tag may stand for a value that only another file shows to be a secret. Without the reviewed tree, the
 * stored diff must be written again, and its context stopped short of such values.
 */
static void learn_as_reviewed(const struct stored_fix *fix, const struct record *record,
			      const struct oid *tree)
{
	struct range range = {.tree[SIDE_HEAD] = *tree->hex ? *tree : fix->head_tree};
	struct oid base = oid_of(span_of(record->base));
	bool is_needed = !*tree->hex;

	EACH(finding, &record->findings)
		is_needed |= finding_patch(finding) && strstr(finding->patch, REDACTED_MARK);
	if (!is_needed)
		return;
	repo_tree_of(fix->repo, &range.tree[SIDE_BASE], &base, &(struct error){0});
	learn_secrets(fix->repo, &range);
}

int stored_fix_open(struct stored_fix *out, struct repo *repo, const struct record *record,
		    const struct finding *only, struct error *err)
{
	struct oid head = oid_of(span_of(record->head)), tree = {0};
	struct error ignored;

	out->repo = repo;
	out->head_tree = committed_tree(repo);
	repo_tree_of(repo, &tree, &head, &ignored);
	learn_as_reviewed(out, record, &tree);
	if (recover(&out->edits, out, &tree, only ? finding_patch(only) : record->patch,
		    only ? only->diff : record->diff, err) < 0)
		return -1;
	EACH(finding, &record->findings) {
		struct sibling sibling = {.is_included = apply_includes(finding, only)};

		if (finding_patch(finding) &&
		    recover(&sibling.edits, out, &tree, finding->patch, finding->diff, &ignored) == 0)
			*PUSH(&out->siblings) = sibling;
	}
	EACH(edit, &out->edits)
		if (*tree.hex)
			follow_rename(out, &head, edit);
	return 0;
}

int stored_fix_for_work_tree(struct edits *out, const struct stored_fix *fix, struct error *err)
{
	return rebase_edits(out, &fix->edits, &fix->siblings,
			    &(struct patch_source){read_work_tree, (void *)fix}, err);
}

int stored_fix_for_head(struct edits *out, const struct stored_fix *fix, struct error *err)
{
	return rebase_edits(out, &fix->edits, &fix->siblings, &(struct patch_source){read_head, (void *)fix},
			    err);
}
