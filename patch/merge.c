/* patch/merge.c: a three-way merge by lines. Unlike git's, it lets changes to neighbouring lines combine. */
#include "patch/blend.h"
#include "patch/patch.h"
#include "patch/paths.h"
#include "util/diff.h"

static size_t end_of(const struct difference *difference)
{
	return difference->old_line + difference->old_count;
}

/* Whether `a` lies wholly before `b`. Of two insertions at one place, neither does. */
static bool precedes(const struct difference *a, const struct difference *b)
{
	return end_of(a) <= b->old_line && a->old_line < end_of(b);
}

static bool are_identical(const struct difference *a, const struct difference *b)
{
	return a->old_line == b->old_line && a->old_count == b->old_count && span_equal(a->added, b->added);
}

/* Refuses to run two lines together, where one side took the last newline away. */
static bool append(struct buf *out, struct span lines)
{
	if (lines.len && out->len && !span_ends(buf_span(out), "\n"))
		return false;
	buf_add(out, lines);
	return true;
}

bool merge_lines(struct buf *out, struct span base, struct span ours, struct span theirs)
{
	AUTO_DIFFERENCES left = {0};
	AUTO_DIFFERENCES right = {0};
	size_t copied = 0;

	diff_lines(&left, base, ours);
	diff_lines(&right, base, theirs);
	for (size_t i = 0, j = 0; i < left.len || j < right.len;) {
		const struct difference *next;

		if (j == right.len || (i < left.len && precedes(&left.items[i], &right.items[j])))
			next = &left.items[i++];
		else if (i == left.len || precedes(&right.items[j], &left.items[i]) ||
			 are_identical(&left.items[i++], &right.items[j]))
			next = &right.items[j++];
		else
			return false;
		size_t start = base.len ? (size_t)(next->removed.data - base.data) : 0;

		if (!append(out, span_skip(span_head(base, start), copied)) || !append(out, next->added))
			return false;
		copied = start + next->removed.len;
	}
	return append(out, span_skip(base, copied));
}

typedef bool line_merger(struct buf *out, struct span base, struct span ours, struct span theirs);

static bool merge_content(struct content *out, const struct content *base, const struct content *ours,
			  const struct content *theirs, line_merger *merge)
{
	if (content_equal(ours, theirs) || content_equal(base, theirs)) {
		*out = content_copy(ours);
		return true;
	}
	if (content_equal(base, ours)) {
		*out = content_copy(theirs);
		return true;
	}
	out->exists = true;
	out->executable = ours->executable == base->executable ? theirs->executable : ours->executable;
	return base->exists && ours->exists && theirs->exists &&
	       merge(&out->bytes, buf_span(&base->bytes), buf_span(&ours->bytes), buf_span(&theirs->bytes));
}

/* No file stands where another needs a folder, and none has moved to two places. */
static bool is_one_tree(const struct edits *edits, const struct lookup *index)
{
	AUTO_LOOKUP moved = {0};

	for (size_t i = 0; i < edits->len; i++) {
		const struct edit *edit = &edits->items[i];

		if ((edit->after.exists && paths_obstacle(index, edits, edit->path)) ||
		    (edit->moved_from && *lookup_add(&moved, span_of(edit->moved_from), i) != i))
			return false;
	}
	return true;
}

static bool merge_edits(struct edits *merged, const struct edits *other, line_merger *merge)
{
	AUTO_EDITS result = {0};
	AUTO_LOOKUP index = {0};

	edits_add_all(&result, merged);
	edits_add_all(&result, other);
	paths_index(&index, &result);
	EACH(ours, merged) {
		struct edit *edit = paths_find(&index, &result, ours->path);
		AUTO_CONTENT theirs = TAKE(edit->after);

		if (!merge_content(&edit->after, &ours->before, &ours->after, &theirs, merge))
			return false;
	}
	if (!is_one_tree(&result, &index))
		return false;
	edits_release(merged);
	*merged = TAKE(result);
	return true;
}

bool edits_merge(struct edits *merged, const struct edits *other)
{
	return merge_edits(merged, other, merge_lines);
}

bool edits_blend(struct edits *merged, const struct edits *other)
{
	return merge_edits(merged, other, blend_lines);
}
