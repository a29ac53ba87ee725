/* patch/rebase_edits.c: carries the edits of several files over to a later version of their tree. */
#include "patch/paths.h"
#include "patch/rebase.h"

struct rebaser {
	struct edits *out;
	const struct siblings *siblings;
	const struct patch_source *source;
	struct error *err;
};

static bool merge_into(struct buf *merged, struct span base, struct span other)
{
	AUTO_BUF result = {0};

	if (!merge_lines(&result, base, buf_span(merged), other))
		return false;
	buf_release(merged);
	*merged = TAKE(result);
	return true;
}

/* Siblings that are in place become part of the starting point, so that they do not count as conflicts. */
static int rebase_after_siblings(struct buf *out, const struct rebaser *rebaser, const struct edit *from,
				 struct span after, struct span present)
{
	struct span before = buf_span(&from->before.bytes);
	AUTO_BUF start = {0};
	AUTO_BUF goal = {0};

	buf_add(&start, before);
	buf_add(&goal, after);
	EACH(sibling, rebaser->siblings) {
		const struct edit *edit = edits_find(&sibling->edits, from->path);

		if (!edit || !edit->after.exists)
			continue;
		struct span theirs = buf_span(&edit->after.bytes);

		if (rebase_is_done(before, theirs, present) &&
		    (sibling->is_included || merge_into(&goal, before, theirs)))
			merge_into(&start, before, theirs);
	}
	return rebase_change(out, buf_span(&start), buf_span(&goal), present, rebaser->err);
}

/* Fills `edit->after` from `present`, for a file that `from` and `to` update or move. */
static int rebase_file(struct edit *edit, const struct rebaser *rebaser, const struct edit *from,
		       const struct edit *to, const struct content *present)
{
	struct span before = buf_span(&from->before.bytes), after = buf_span(&to->after.bytes);
	struct span now = buf_span(&present->bytes);

	if (!present->exists)
		return error_set(rebaser->err, ERROR_INPUT, "%s is not here", from->path);
	edit->after = (struct content){.exists = true, .executable = present->executable};
	if (rebase_change(&edit->after.bytes, before, after, now, rebaser->err) == 0)
		return 0;
	if (rebase_is_done(before, after, now))
		buf_add(&edit->after.bytes, now);
	else if (rebase_after_siblings(&edit->after.bytes, rebaser, from, after, now) < 0)
		return error_set(rebaser->err, ERROR_INPUT, "%s %s", from->path, rebaser->err->message);
	return 0;
}

/* Starts an edit that removes what is at `path`. Its address holds until the next one. */
static struct edit *open_edit(const struct rebaser *rebaser, const char *path)
{
	struct edit *edit = PUSH(rebaser->out);

	edit->path = xstrdup(path);
	return rebaser->source->read(rebaser->source->context, path, &edit->before, rebaser->err) < 0 ? NULL
												      : edit;
}

static int rebase_move(const struct rebaser *rebaser, const struct edit *from, const struct edit *to)
{
	struct edit *target = open_edit(rebaser, from->path) ? open_edit(rebaser, to->path) : NULL;

	if (!target)
		return -1;
	const struct edit *source = target - 1;

	if (!source->before.exists)
		return rebase_file(target, rebaser, from, to, &target->before);
	if (target->before.exists)
		return error_set(rebaser->err, ERROR_INPUT, "the fix moves %s to %s, which exists",
				 from->path, to->path);
	target->moved_from = xstrdup(from->path);
	return rebase_file(target, rebaser, from, to, &source->before);
}

static int rebase_edit(const struct rebaser *rebaser, const struct edit *wanted)
{
	struct edit *edit = open_edit(rebaser, wanted->path);

	if (!edit)
		return -1;
	if (wanted->before.exists && wanted->after.exists)
		return rebase_file(edit, rebaser, wanted, wanted, &edit->before);
	bool adds = wanted->after.exists;
	const struct content *known = adds ? &wanted->after : &wanted->before;

	if (edit->before.exists && !rebase_is_same(buf_span(&edit->before.bytes), buf_span(&known->bytes)))
		return error_set(rebaser->err, ERROR_INPUT,
				 adds ? "the fix adds %s, and another file has that name"
				      : "the fix deletes %s, which has changed",
				 wanted->path);
	if (adds)
		edit->after = content_copy(edit->before.exists ? &edit->before : known);
	return 0;
}

int rebase_edits(struct edits *out, const struct edits *edits, const struct siblings *siblings,
		 const struct patch_source *source, struct error *err)
{
	AUTO_FREE const struct edit **partners = paths_pair_moves(edits);
	AUTO_EDITS all = {0};
	struct rebaser rebaser = {&all, siblings, source, err};

	EACH(edit, edits) {
		const struct edit *partner = partners[edit - edits->items];

		if (partner && !edit->after.exists)
			continue;
		if ((partner ? rebase_move(&rebaser, partner, edit) : rebase_edit(&rebaser, edit)) < 0)
			return -1;
	}
	EACH(edit, &all)
		if (!content_equal(&edit->before, &edit->after))
			*PUSH(out) = TAKE(*edit);
	return 0;
}
