/* agent/referee/revert.c: searches for the fewest hunks whose reversal turns the suite green. */
#include "agent/referee/fix.h"
#include "agent/referee/regression.h"
#include "project/file_kind.h"
#include "util/diff.h"

#define RUN_LIMIT 24
#define SINGLES_LIMIT 8
#define FILE_LIMIT 200

struct changed_hunk {
	const struct edit *file;      /* from head back to base */
	struct difference difference; /* unused if only one side has the file */
	bool in_test;
	bool chosen;
};

struct search {
	const struct referee *referee;
	struct edits files;
	ARRAY(struct changed_hunk) hunks;
	struct suite_result last;
	int runs;
};

static void search_release(struct search *search)
{
	edits_release(&search->files);
	free(search->hunks.items);
	suite_result_release(&search->last);
}

static void add_file(struct search *search, const char *path)
{
	const struct referee *referee = search->referee;
	AUTO_CONTENT head = {0};
	AUTO_CONTENT base = {0};
	struct error err;

	/* Links and submodules cannot be read, nor patched. */
	if (!path || path_is_prose(path) || edits_find(&search->files, path) ||
	    repo_read(referee->repo, &head, &referee->range->tree[SIDE_HEAD], path, &err) < 0 ||
	    repo_read(referee->repo, &base, &referee->range->tree[SIDE_BASE], path, &err) < 0)
		return;
	*PUSH(&search->files) =
		(struct edit){.path = xstrdup(path), .before = TAKE(head), .after = TAKE(base)};
}

static void collect_hunks(struct search *search, const struct change *change)
{
	EACH(file, &change->files) {
		add_file(search, file->path);
		add_file(search, file->old_path);
	}
	EACH(file, &search->files) {
		AUTO_DIFFERENCES differences = {0};
		bool in_test = path_is_test(file->path);

		if (file->before.exists && file->after.exists)
			diff_lines(&differences, buf_span(&file->before.bytes), buf_span(&file->after.bytes));
		else
			PUSH(&differences);
		EACH(difference, &differences)
			*PUSH(&search->hunks) = (struct changed_hunk){file, *difference, in_test};
	}
}

/* Reverts the chosen hunks of one file, which start at `first`. */
static void revert_file(struct edits *out, const struct changed_hunk *first, const struct changed_hunk *end)
{
	const struct edit *file = first->file;
	struct edit edit = {.path = xstrdup(file->path), .before = content_copy(&file->before)};
	struct span rest = buf_span(&file->before.bytes), line;
	size_t at = 0;

	if (!file->before.exists || !file->after.exists) {
		edit.after = content_copy(&file->after);
		*PUSH(out) = edit;
		return;
	}
	edit.after = (struct content){.exists = true, .executable = file->before.executable};
	for (const struct changed_hunk *hunk = first; hunk < end && hunk->file == file; hunk++) {
		struct span kept = rest;

		if (!hunk->chosen)
			continue;
		for (; at < hunk->difference.old_line; at++)
			span_next(&rest, '\n', &line);
		buf_add(&edit.after.bytes, span_head(kept, kept.len - rest.len));
		buf_add(&edit.after.bytes, hunk->difference.added);
		rest = span_skip(rest, hunk->difference.removed.len);
		at += hunk->difference.old_count;
	}
	buf_add(&edit.after.bytes, rest);
	*PUSH(out) = edit;
}

static void revert_chosen(struct edits *out, const struct search *search)
{
	const struct edit *done = NULL;

	EACH(hunk, &search->hunks) {
		if (hunk->chosen && hunk->file != done)
			revert_file(out, hunk, search->hunks.items + search->hunks.len);
		if (hunk->chosen)
			done = hunk->file;
	}
}

static int try_chosen(struct search *search, bool *green, struct error *err)
{
	AUTO_EDITS edits = {0};

	revert_chosen(&edits, search);
	*green = false;
	if (!edits.len)
		return 0;
	observer_progress(search->referee->observer, "looking for what broke the suite (try %d)",
			  ++search->runs);
	if (suite_run(search->referee->suite, SIDE_HEAD, &edits, &search->last, err) < 0)
		return err->kind == ERROR_INPUT ? 0 : -1;
	*green = suite_is_green(&search->last);
	return 0;
}

/* Most breakage is one hunk's doing. */
static int try_singles(struct search *search, bool *found, struct error *err)
{
	EACH(hunk, &search->hunks) {
		if (hunk->in_test || search->runs == SINGLES_LIMIT)
			continue;
		hunk->chosen = true;
		if (try_chosen(search, found, err) < 0)
			return -1;
		if (*found)
			return 0;
		hunk->chosen = false;
	}
	return 0;
}

/* Spares hunks [from, to) if the suite stays green without them. `*needed` says that some were not spared. */
static int try_sparing(struct search *search, size_t from, size_t to, bool *needed, struct error *err)
{
	bool green = false;

	for (size_t i = from; i < to; i++)
		search->hunks.items[i].chosen = false;
	if (search->runs < RUN_LIMIT && try_chosen(search, &green, err) < 0)
		return -1;
	for (size_t i = from; i < to; i++)
		search->hunks.items[i].chosen = !green;
	*needed = !green;
	return 0;
}

/* Halves a run of hunks, some of which are needed, down to those that are. */
static int narrow(struct search *search, size_t from, size_t to, struct error *err)
{
	size_t middle = from + (to - from) / 2;
	bool first_needed, second_needed = true;

	if (to - from < 2)
		return 0;
	if (try_sparing(search, from, middle, &first_needed, err) < 0 ||
	    (first_needed && try_sparing(search, middle, to, &second_needed, err) < 0) ||
	    (first_needed && narrow(search, from, middle, err) < 0))
		return -1;
	return second_needed ? narrow(search, middle, to, err) : 0;
}

/* Reverting everything gives base, which is green. A patch that takes back tests is no fix, though. */
static int try_halving(struct search *search, bool *found, struct error *err)
{
	EACH(hunk, &search->hunks)
		hunk->chosen = true;
	if (narrow(search, 0, search->hunks.len, err) < 0)
		return -1;
	if (search->runs >= RUN_LIMIT)
		return 0;
	EACH(hunk, &search->hunks)
		if (hunk->chosen && hunk->in_test)
			return 0;
	return try_chosen(search, found, err);
}

static void point_at_cause(struct finding *finding, const struct search *search)
{
	EACH(hunk, &search->hunks) {
		if (hunk->chosen) {
			replace(&finding->path, xstrdup(hunk->file->path));
			finding->line = (int)hunk->difference.old_line + 1;
			return;
		}
	}
}

int regression_find_fix(const struct referee *referee, const struct change *change, struct finding *finding,
			struct error *err)
{
	AUTO(search_release) struct search search = {.referee = referee};
	bool found = false;

	/* Each try of a suite that hangs would take its whole time limit. */
	if (change->files.len > FILE_LIMIT || referee->suite->sides[SIDE_HEAD].first.timed_out)
		return 0;
	collect_hunks(&search, change);
	if (try_singles(&search, &found, err) < 0 || (!found && try_halving(&search, &found, err) < 0))
		return -1;
	if (!found)
		return 0;
	revert_chosen(&finding->fix, &search);
	if (fix_emit(finding, err) < 0) {
		edits_release(&finding->fix);
		return 0;
	}
	point_at_cause(finding, &search);
	finding->judgement.mends_suite = true;
	evidence_add(&finding->judgement.runs, "fixed", "head+fix", 0, buf_span(&search.last.output), NULL);
	return 0;
}
