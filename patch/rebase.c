/*
 * A diff pairs lines by their text alone, so where code was copied or moved it may pair the old lines with a
 * lookalike. Each place that the diff gives is therefore checked against the lines around it.
 */
#include "patch/rebase.h"

#include "patch/encoding.h"
#include "patch/indent.h"
#include "util/diff.h"
#include "util/lookup.h"

/* How many lines on each side of a change are looked at for copies. */
#define NEARBY 3

/* One version of the file. */
struct text {
	struct decoded decoded;
	struct lines saved; /* with their own endings */
	struct buf plain;
	struct lines lines;   /* of `plain`, where every ending is LF */
	struct lookup counts; /* how often each line occurs, ignoring white space around it */
};

#define AUTO_TEXT AUTO(text_release) struct text

static void text_release(struct text *text)
{
	decoded_release(&text->decoded);
	array_release(&text->saved);
	buf_release(&text->plain);
	array_release(&text->lines);
	lookup_release(&text->counts);
}

static void text_read(struct text *out, struct span saved)
{
	encoding_decode(&out->decoded, saved);
	lines_split_v4a(&out->saved, out->decoded.text);
	EACH(line, &out->saved) {
		buf_add(&out->plain, line_text(*line));
		buf_puts(&out->plain, lacks_final_newline(*line) ? "" : "\n");
	}
	lines_split(&out->lines, buf_span(&out->plain));
	EACH(line, &out->lines)
		++*lookup_add(&out->counts, span_trim(*line), 0);
}

static size_t count_of(const struct text *text, struct span line)
{
	const size_t *count = lookup_find(&text->counts, span_trim(line));

	return count ? *count : 0;
}

/* Blank lines and lone brackets tell nothing about a place. */
static bool has_word(struct span line)
{
	for (size_t i = 0; i < line.len; i++)
		if (isalnum((unsigned char)line.data[i]) || (line.data[i] & 0x80))
			return true;
	return false;
}

static size_t end_of(const struct difference *difference)
{
	return difference->old_line + difference->old_count;
}

/* Moves `*at` up to the nearest line that is indented less than `*depth`, such as a function's first. */
static bool step_out(const struct text *text, size_t *at, size_t *depth)
{
	while (*depth && *at > 0) {
		struct span line = text->lines.items[--*at];

		if (has_word(line) && indent_of(line).len < *depth) {
			*depth = indent_of(line).len;
			return true;
		}
	}
	return false;
}

/* Whether the same lines enclose both places. One of them may have been edited, but not exchanged. */
static bool is_same_scope(const struct text *old, size_t old_at, const struct text *now, size_t now_at,
			  size_t depth)
{
	for (size_t old_depth = depth, now_depth = depth;;) {
		bool in_old = step_out(old, &old_at, &old_depth), in_now = step_out(now, &now_at, &now_depth);

		if (!in_old || !in_now)
			return in_old == in_now;
		struct span was = old->lines.items[old_at], is = now->lines.items[now_at];
		bool edited =
			count_of(now, was) < count_of(old, was) && count_of(now, is) > count_of(old, is);

		if (!span_equal(span_trim(was), span_trim(is)) && !edited)
			return false;
	}
}

static bool was_copied(const struct text *old, const struct text *now, struct span line)
{
	size_t before = count_of(old, line), after = count_of(now, line);

	return has_word(line) && before != after && MAX(before, after) > 1;
}

/*
 * Where lines near the change have gained or lost a copy, the versions must agree up to a unique line above.
 */
static bool is_same_copy(const struct text *old, const struct difference *change, const struct text *now,
			 size_t now_at)
{
	size_t top = change->old_line - MIN(change->old_line, NEARBY);
	size_t end = MIN(end_of(change) + NEARBY, old->lines.len);

	while (top < end && !was_copied(old, now, old->lines.items[top]))
		top++;
	if (top == end)
		return true;
	for (size_t old_at = change->old_line; old_at > 0;) {
		struct span line = old->lines.items[--old_at];

		if (!now_at || !span_equal(line, now->lines.items[--now_at]))
			return false;
		if (old_at < top && has_word(line) && count_of(old, line) == 1 && count_of(now, line) == 1)
			return true;
	}
	return !now_at;
}

static bool is_same_place(const struct text *old, const struct difference *change, const struct text *now,
			  size_t now_at)
{
	struct span lines = has_word(change->removed) ? change->removed : change->added;

	while (span_eat(&lines, "\n"))
		continue;
	return is_same_scope(old, change->old_line, now, now_at, indent_of(lines).len) &&
	       is_same_copy(old, change, now, now_at);
}

static bool overlaps(const struct difference *a, const struct difference *b)
{
	if (a->old_line == b->old_line && !a->old_count && !b->old_count)
		return true;
	return a->old_line < end_of(b) && b->old_line < end_of(a);
}

/* As in git, an edit next to the change conflicts with it. Lines added at an end of the file do not. */
static bool conflicts(const struct difference *edit, const struct difference *change, size_t file_len)
{
	if (!edit->old_count && (!edit->old_line || edit->old_line == file_len))
		return overlaps(edit, change);
	return edit->old_line <= end_of(change) && change->old_line <= end_of(edit);
}

static bool are_identical(const struct difference *a, const struct difference *b)
{
	return a->old_line == b->old_line && a->old_count == b->old_count && span_equal(a->added, b->added);
}

/* Lists the changes that `now` lacks, each with `old_line` counted in `now`. */
static int place_changes(struct differences *out, const struct differences *changes, const struct text *old,
			 const struct text *now, struct error *err)
{
	AUTO_DIFFERENCES edits = {0};
	size_t next = 0, gained = 0, lost = 0;

	diff_split_lines(&edits, &old->lines, &now->lines);
	EACH(change, changes) {
		bool is_done = false;

		for (size_t i = next; i < edits.len && edits.items[i].old_line <= end_of(change); i++) {
			const struct difference *edit = &edits.items[i];

			is_done |= are_identical(edit, change);
			if (!is_done && conflicts(edit, change, old->lines.len))
				return error_set(err, ERROR_INPUT,
						 "has changed at line %zu, where the fix goes",
						 MIN(edit->new_line + 1, MAX(now->lines.len, 1)));
			if (end_of(edit) <= change->old_line && !is_done) {
				gained += edit->new_count;
				lost += edit->old_count;
				next = i + 1;
			}
		}
		size_t at = change->old_line + gained - lost;

		if (is_done)
			continue;
		if (!is_same_place(old, change, now, at))
			return error_set(
				err, ERROR_INPUT,
				"has had code copied or moved, so line %zu may not be the one that was reviewed",
				at + 1);
		*PUSH(out) = *change;
		out->items[out->len - 1].old_line = at;
	}
	return 0;
}

/* Only a file's last line may lack an ending, so one that no longer is last gets it back. */
static void add_lines(struct buf *out, struct span lines, const char *ending)
{
	if (lines.len && lacks_final_newline(buf_span(out)))
		buf_puts(out, ending);
	buf_add(out, lines);
}

int rebase_change(struct buf *out, struct span before, struct span after, struct span present,
		  struct error *err)
{
	AUTO_TEXT old = {0};
	AUTO_TEXT new = {0};
	AUTO_TEXT now = {0};
	AUTO_DIFFERENCES changes = {0};
	AUTO_DIFFERENCES placed = {0};
	AUTO_BUF result = {0};
	AUTO_BUF added = {0};
	size_t copied = 0;

	text_read(&old, before);
	text_read(&new, after);
	text_read(&now, present);
	diff_split_lines(&changes, &old.lines, &new.lines);
	if (place_changes(&placed, &changes, &old, &now, err) < 0)
		return -1;
	const char *ending = lines_ending(&now.saved);

	EACH(change, &placed) {
		add_lines(&result, lines_range(&now.saved, copied, change->old_line - copied), ending);
		copied = end_of(change);
		for (size_t i = 0; i < change->new_count; i++) {
			struct span line = new.lines.items[change->new_line + i];

			add_lines(&result, line_text(line), ending);
			buf_puts(&result, lacks_final_newline(line) ? "" : ending);
		}
		buf_add(&added, change->added);
	}
	add_lines(&result, lines_range(&now.saved, copied, now.saved.len - copied), ending);
	struct revision revision = {buf_span(&result), buf_span(&added), !encoding_is_utf8(old.decoded.text)};

	if (encoding_encode(out, &now.decoded, &revision, err) < 0)
		return error_set(err, ERROR_INPUT, "has changed its encoding");
	return 0;
}

bool rebase_is_done(struct span before, struct span after, struct span present)
{
	AUTO_TEXT old = {0};
	AUTO_TEXT new = {0};
	AUTO_TEXT now = {0};
	AUTO_DIFFERENCES undoing = {0};
	AUTO_DIFFERENCES edits = {0};

	text_read(&old, before);
	text_read(&new, after);
	text_read(&now, present);
	diff_split_lines(&undoing, &new.lines, &old.lines);
	diff_split_lines(&edits, &new.lines, &now.lines);
	EACH(undo, &undoing) {
		EACH(edit, &edits) {
			/*
			 * Removed lines leave nothing to overlap, so the lines on each side stand in for
			 * them.
			 */
			bool touches = edit->old_line <= undo->old_line && undo->old_line <= end_of(edit);

			if (undo->old_count ? overlaps(edit, undo) : touches && edit->new_count)
				return false;
		}
	}
	return true;
}

bool rebase_is_same(struct span one, struct span other)
{
	AUTO_TEXT first = {0};
	AUTO_TEXT second = {0};

	text_read(&first, one);
	text_read(&second, other);
	return span_equal(buf_span(&first.plain), buf_span(&second.plain));
}
