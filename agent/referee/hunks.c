#include "agent/referee/hunks.h"

#include "project/file_kind.h"
#include "project/test_edits.h"

/* In a file with more hunks than this, each counts as a test's if any is. */
#define SORTED_HUNK_LIMIT 100

void hunk_set_release(struct hunk_set *set)
{
	edits_release(&set->files);
	array_release(&set->hunks);
}

static void add_file(struct edits *files, const struct referee *referee, enum side from, const char *path)
{
	const struct oid *trees = referee->range->tree;
	AUTO_CONTENT before = {0};
	AUTO_CONTENT after = {0};
	struct error err;

	if (!path || edits_find(files, path) ||
	    repo_read(referee->repo, &before, &trees[from], path, &err) < 0 ||
	    repo_read(referee->repo, &after, &trees[from == SIDE_BASE ? SIDE_HEAD : SIDE_BASE], path, &err) <
		    0)
		return;
	*PUSH(files) = (struct edit){.path = xstrdup(path), .before = TAKE(before), .after = TAKE(after)};
}

/*
 * Makes those of the hunks from `first` up to `end` that are chosen, and that are in the file of the first.
 */
static void apply_to_file(struct edits *out, const struct changed_hunk *first, const struct changed_hunk *end)
{
	const struct edit *file = first->file;
	struct edit *edit = PUSH(out);
	struct span rest = buf_span(&file->before.bytes), line;
	size_t at = 0;

	*edit = (struct edit){.path = xstrdup(file->path), .before = content_copy(&file->before)};
	if (!file->before.exists || !file->after.exists) {
		edit->after = content_copy(&file->after);
		return;
	}
	edit->after = (struct content){.exists = true, .executable = file->before.executable};
	for (const struct changed_hunk *hunk = first; hunk < end && hunk->file == file; hunk++) {
		struct span kept = rest;

		if (!hunk->chosen)
			continue;
		for (; at < hunk->difference.old_line; at++)
			span_next(&rest, '\n', &line);
		buf_add(&edit->after.bytes, span_head(kept, kept.len - rest.len));
		buf_add(&edit->after.bytes, hunk->difference.added);
		rest = span_skip(rest, hunk->difference.removed.len);
		at += hunk->difference.old_count;
	}
	buf_add(&edit->after.bytes, rest);
}

/* One file may hold both code and tests, as in Rust. */
static bool changes_tests_alone(struct changed_hunk hunk, struct fileset *files, const char *suite_command)
{
	AUTO_EDITS edits = {0};

	hunk.chosen = true;
	apply_to_file(&edits, &hunk, &hunk + 1);
	return edit_changes_tests(edits.items, files, suite_command);
}

int hunk_set_load(struct hunk_set *out, const struct referee *referee, enum side from, struct error *err)
{
	const char *command = referee->suites->command;
	AUTO_FILESET base = {0};
	AUTO_FILESET head = {0};

	if (lab_files(referee->lab, SIDE_BASE, &base, err) < 0 ||
	    lab_files(referee->lab, SIDE_HEAD, &head, err) < 0)
		return -1;
	EACH(file, &referee->change->files) {
		add_file(&out->files, referee, from, file->path);
		add_file(&out->files, referee, from, file->old_path);
	}
	EACH(file, &out->files) {
		AUTO_DIFFERENCES differences = {0};
		/* What a deleted file was for shows only in base. */
		struct fileset *files = fileset_has(&head, file->path) ? &head : &base;
		bool has_tests = edit_changes_tests(file, files, command);
		bool all_tests = has_tests && path_is_test(file->path);

		if (!has_tests && path_is_prose(file->path) && !path_is_test(file->path))
			continue;
		if (file->before.exists && file->after.exists)
			diff_lines(&differences, buf_span(&file->before.bytes), buf_span(&file->after.bytes));
		else
			PUSH(&differences);
		EACH(difference, &differences) {
			struct changed_hunk hunk = {file, *difference, has_tests};

			if (has_tests && !all_tests && differences.len <= SORTED_HUNK_LIMIT)
				hunk.in_test = changes_tests_alone(hunk, files, command);
			*PUSH(&out->hunks) = hunk;
		}
	}
	return fileset_check(&base, err) < 0 ? -1 : fileset_check(&head, err);
}

void hunk_set_apply(struct edits *out, const struct hunk_set *set)
{
	const struct edit *done = NULL;

	EACH(hunk, &set->hunks) {
		if (hunk->chosen && hunk->file != done)
			apply_to_file(out, hunk, set->hunks.items + set->hunks.len);
		if (hunk->chosen)
			done = hunk->file;
	}
}
