/* patch/emit.c: writes V4A that every applier reads alike: bare "@@" lines, and context that is unique. */
#include "patch/comparison.h"
#include "patch/encoding.h"
#include "patch/finder.h"
#include "patch/parse.h"
#include "patch/patch.h"
#include "patch/paths.h"
#include "util/redact.h"
#include "util/text.h"

/* Other appliers cannot match a tag or a byte that is not UTF-8, and they disagree about a BOM. */
static bool is_awkward(const struct version *old, size_t line)
{
	AUTO_BUF repaired = {0};
	struct span text = old->lines.items[line];

	text_repair(&repaired, text);
	return version_hides(old, line) || repaired.len != text.len || span_starts(text, BOM);
}

/* One that touches the hunk before it will be joined to that, which is unique already. */
static bool is_certain(struct extent extent, const struct extents *earlier, struct finder *finder)
{
	if (earlier->len && earlier->items[earlier->len - 1].end >= extent.start)
		return true;
	if (extent.start == extent.end)
		return !finder->lines->len;
	struct lines pattern = {finder->lines->items + extent.start, extent.end - extent.start};

	return finder_find(finder, &pattern, LIKE_FOLDED, 0, 2).len == 1;
}

/* Context grows by half each time, so the work is in proportion to what is finally quoted. */
static void add_with_context(struct extents *extents, struct extent extent, const struct version *old,
			     struct finder *finder)
{
	extent = extent_widen(extent, old, CONTEXT_LINES, is_awkward);
	while (!is_certain(extent, extents, finder)) {
		size_t more = (extent.end - extent.start) / 4 + 1;
		struct extent wider = extent_widen(extent, old, more, is_awkward);
		bool stuck = wider.start == extent.start && wider.end == extent.end;

		extent = stuck ? extent_widen(extent, old, more, NULL) : wider;
	}
	extents_add(extents, extent);
}

static void write_line(struct buf *out, char sign, struct span line)
{
	buf_putc(out, sign);
	buf_add(out, line_text(line));
	buf_putc(out, '\n');
}

/* git's marker, which other appliers refuse. It is written only where V4A has no way to say the same. */
static void write_marked_line(struct buf *out, char sign, struct span line)
{
	write_line(out, sign, line);
	if (lacks_final_newline(line))
		buf_puts(out, NO_NEWLINE "\n");
}

static void write_hunks(struct buf *out, struct span before, struct span after, struct span written,
			void (*write)(struct buf *out, char sign, struct span line))
{
	AUTO_COMPARISON comparison = {0};
	AUTO_EXTENTS extents = {0};
	AUTO_FINDER finder = {.lines = &comparison.old.lines};

	comparison_make(&comparison, before, after, written, lines_split_v4a);
	EACH(difference, &comparison.differences)
		add_with_context(&extents, extent_of(difference), &comparison.old, &finder);
	if (!extents.len && before.len) /* some appliers want a hunk even for a pure rename */
		add_with_context(&extents, (struct extent){0}, &comparison.old, &finder);
	EACH(extent, &extents) {
		buf_puts(out, "@@\n");
		extent_write(out, extent, &comparison, write);
	}
}

static void write_update(struct buf *out, const struct edit *from, const struct edit *to, struct span written)
{
	AUTO_DECODED old_text = {0};
	AUTO_DECODED new_text = {0};
	struct span before = encoding_narrow(&old_text, buf_span(&from->before.bytes));
	struct span after = encoding_narrow(&new_text, buf_span(&to->after.bytes));

	buf_printf(out, "*** Update File: %s\n", from->path);
	if (from != to)
		buf_printf(out, "*** Move to: %s\n", to->path);
	if (span_is(before, BOM) || span_is(after, BOM)) { /* a BOM alone is no line */
		span_eat(&before, BOM);
		span_eat(&after, BOM);
	}
	if (!lacks_final_newline(before) || (after.len && !lacks_final_newline(after))) {
		write_hunks(out, before, after, written, write_marked_line);
		return;
	}
	/* Applying keeps the last newline missing, so compare as if both had it. */
	AUTO_LINES lines = {0};
	AUTO_BUF old = {0};
	AUTO_BUF new = {0};

	lines_split_v4a(&lines, before);
	buf_add(&old, before);
	buf_puts(&old, lines_ending(&lines));
	buf_add(&new, after);
	buf_puts(&new, after.len ? lines_ending(&lines) : "");
	write_hunks(out, buf_span(&old), buf_span(&new), written, write_line);
}

static void write_addition(struct buf *out, const struct edit *edit, struct span written)
{
	AUTO_BUF redacted = {0};
	AUTO_LINES lines = {0};

	buf_printf(out, "*** Add File: %s\n", edit->path);
	redact_except(&redacted, buf_span(&edit->after.bytes), written);
	lines_split(&lines, buf_span(&redacted));
	EACH(line, &lines)
		write_marked_line(out, '+', *line);
}

static void write_patch(struct buf *out, const struct edits *edits, struct span written)
{
	AUTO_FREE const struct edit **partners = paths_pair_moves(edits);

	buf_puts(out, "*** Begin Patch\n");
	EACH(edit, edits) {
		const struct edit *partner = partners[edit - edits->items];

		if (content_equal(&edit->before, &edit->after) || (partner && !edit->after.exists))
			continue;
		if (!edit->after.exists)
			buf_printf(out, "*** Delete File: %s\n", edit->path);
		else if (partner || edit->before.exists)
			write_update(out, partner ? partner : edit, edit, written);
		else
			write_addition(out, edit, written);
	}
	buf_puts(out, "*** End Patch\n");
}

struct intent {
	const struct edits *edits;
	struct lookup index;
};

static int read_before(void *context, const char *path, struct content *out, struct error *err)
{
	const struct intent *intent = context;
	const struct edit *edit = paths_find(&intent->index, intent->edits, path);

	if (!edit)
		return error_set(err, ERROR_INPUT, "a path would be read back as %s", path);
	*out = content_copy(&edit->before);
	return 0;
}

static int check(struct span patch, const struct edits *edits, struct error *err)
{
	AUTO_LOOKUP wanted = {0};
	AUTO_LOOKUP planned = {0};
	AUTO_EDITS result = {0};

	paths_index(&wanted, edits);
	if (v4a_plan(&result, patch, &(struct patch_source){read_before, &(struct intent){edits, wanted}},
		     err) < 0)
		return error_set(err, ERROR_INPUT, "V4A cannot express this change: %s", err->message);
	paths_index(&planned, &result);
	EACH(edit, edits) {
		struct edit *got = paths_find(&planned, &result, edit->path);

		/* Whoever applies a fix makes a new script executable. */
		if (got && !edit->before.exists && !edit->moved_from &&
		    span_starts(buf_span(&edit->after.bytes), "#!"))
			got->after.executable = edit->after.executable;

		if (!content_equal(got ? &got->after : &edit->before, &edit->after))
			return error_set(
				err, ERROR_INPUT,
				"V4A cannot express the change to %s: it has no way to set modes or line endings",
				edit->path);
	}
	return 0;
}

static int check_names(const struct edits *edits, struct error *err)
{
	EACH(edit, edits)
		if (strpbrk(edit->path, "\r\n"))
			return error_set(err, ERROR_INPUT,
					 "V4A cannot express a path that holds a line break");
	return 0;
}

int v4a_emit(struct buf *out, const struct edits *edits, struct span written, struct error *err)
{
	AUTO_BUF raw = {0};
	AUTO_BUF repaired = {0};

	if (check_names(edits, err) < 0)
		return -1;
	write_patch(&raw, edits, written);
	/* JSON holds only UTF-8, so the repaired form is preferred wherever it still applies. */
	text_repair(&repaired, buf_span(&raw));
	if (check(buf_span(&repaired), edits, err) == 0)
		buf_add(out, buf_span(&repaired));
	else if (repaired.len != raw.len && !memchr(buf_text(&raw), '\0', raw.len) &&
		 check(buf_span(&raw), edits, err) == 0)
		buf_add(out, buf_span(&raw));
	else
		return -1;
	return 0;
}
