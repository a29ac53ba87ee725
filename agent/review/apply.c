#include "agent/review/apply.h"

#include "agent/referee/fix.h"
#include "patch/disk.h"
#include "patch/patch.h"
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

int apply_plan_patch(struct edits *out, const char *root, struct span patch, struct error *err)
{
	AUTO_BUF text = {0};
	AUTO_BUF reverse = {0};
	int status = disk_plan(out, root, patch, err);

	if (text_decode(&text, patch, &(struct error){0}) < 0)
		return status;
	long growth = reverse_hunks(&reverse, buf_span(&text));

	/* A patch that adds lines may well fit twice; one that only removes them can always be undone. */
	if ((status < 0 || growth > 0) && round_trips(root, patch, buf_span(&reverse))) {
		edits_release(out);
		return 0;
	}
	return status;
}

/* What is left to do of a patch, by a three-way merge of the work tree and the reviewed commit. */
static bool merge_in(struct edits *out, struct repo *repo, const struct record *record, const char *patch)
{
	struct oid head = oid_of(span_of(record->head)), tree;
	AUTO_EDITS fix = {0};
	AUTO_EDITS merged = {0};
	struct error err;

	if (repo_tree_of(repo, &tree, &head, &err) < 0 || fix_plan(&fix, repo, &tree, patch, &err) < 0)
		return false;
	EACH(edit, &fix) {
		struct edit *ours = PUSH(&merged);

		*ours = (struct edit){.path = xstrdup(edit->path), .before = content_copy(&edit->before)};
		if (disk_read(&ours->after, repo_root(repo), edit->path, &err) < 0)
			return false;
	}
	AUTO_EDITS present = {0};

	edits_add_all(&present, &merged);
	if (!edits_merge(&merged, &fix))
		return false;
	EACH(edit, &merged) {
		struct content *now = &edits_find(&present, edit->path)->after;

		if (!content_equal(now, &edit->after))
			*PUSH(out) = (struct edit){
				.path = xstrdup(edit->path),
				.before = TAKE(*now),
				.after = TAKE(edit->after),
			};
	}
	return true;
}

static bool is_partly_applied(struct repo *repo, const struct record *record)
{
	EACH(finding, &record->findings) {
		AUTO_EDITS left = {0};

		if (finding_patch(finding) && merge_in(&left, repo, record, finding->patch) && !left.len)
			return true;
	}
	return false;
}

bool apply_includes(const struct finding *finding, const struct finding *only)
{
	return only ? finding == only
		    : finding_verdict(finding) == VERDICT_CONFIRMED && finding_patch(finding) &&
			       !finding->separate;
}

int apply_plan_fix(struct edits *out, struct repo *repo, const struct record *record,
		   const struct finding *only, struct error *err)
{
	const char *patch = only ? finding_patch(only) : record->patch;

	if (!repo_root(repo))
		return error_set(err, ERROR_INPUT, "there is no work tree here; run this in a checkout");
	if (!patch)
		return error_set(err, ERROR_INPUT, "there is no verified fix to apply");
	/* One fix may have changed the very lines that another quotes. */
	if (is_partly_applied(repo, record) && merge_in(out, repo, record, patch))
		return 0;
	if (apply_plan_patch(out, repo_root(repo), span_of(patch), err) == 0)
		return 0;
	return error_set(err, ERROR_INPUT,
			 "the fix was made for %s%s%.10s, and does not fit the work tree: %s",
			 record->branch ? record->branch : "", record->branch ? " at " : "", record->head,
			 err->message);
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
		else if (!span_equal(buf_span(&taken->bytes), buf_span(&file->after.bytes)))
			return error_set(err, ERROR_INPUT, "the proof of %s needs the name %s, which %s; %s",
					 finding->id, file->path, planned ? "another proof uses" : "is taken",
					 planned ? "apply one finding at a time, and rename its test"
						 : "rename that file, or go without --with-tests");
	}
	return 0;
}
