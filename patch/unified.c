/* patch/unified.c: writes a diff in git's own dialect. */
#include "patch/comparison.h"
#include "patch/encoding.h"
#include "patch/parse.h"
#include "patch/patch.h"
#include "patch/paths.h"
#include "util/text.h"

static bool needs_escape(char byte)
{
	return (unsigned char)byte < ' ' || (unsigned char)byte >= 0x7f || byte == '"' || byte == '\\';
}

static void write_path(struct buf *out, const char *lead, const char *side, const char *path)
{
	bool quoted = false;

	for (const char *at = path; *at; at++)
		quoted |= needs_escape(*at);
	buf_printf(out, "%s%s%s", lead, quoted ? "\"" : "", side);
	for (; *path; path++)
		buf_printf(out, needs_escape(*path) ? "\\%03o" : "%c", (unsigned char)*path);
	buf_puts(out, quoted ? "\"" : "");
}

/* A tab tells patch(1) where a name with spaces ends. */
static void write_name(struct buf *out, const char *lead, const char *side, const char *path, bool exists)
{
	write_path(out, lead, exists ? side : "", exists ? path : "/dev/null");
	buf_puts(out, exists && strchr(path, ' ') ? "\t\n" : "\n");
}

static const char *mode_of(const struct content *content)
{
	return content->executable ? "100755" : "100644";
}

static void write_header(struct buf *out, const struct edit *from, const struct edit *to)
{
	write_path(out, "diff --git ", "a/", from->path);
	write_path(out, " ", "b/", to->path);
	if (!from->before.exists)
		buf_printf(out, "\nnew file mode %s", mode_of(&to->after));
	else if (!to->after.exists)
		buf_printf(out, "\ndeleted file mode %s", mode_of(&from->before));
	else if (from->before.executable != to->after.executable)
		buf_printf(out, "\nold mode %s\nnew mode %s", mode_of(&from->before), mode_of(&to->after));
	if (from != to) {
		write_path(out, "\nrename from ", "", from->path);
		write_path(out, "\nrename to ", "", to->path);
	}
	buf_putc(out, '\n');
}

static void write_line(struct buf *out, char sign, struct span line)
{
	buf_putc(out, sign);
	buf_add(out, line);
	if (!span_ends(line, "\n"))
		buf_puts(out, "\n" NO_NEWLINE "\n");
}

/* The ways in which redaction or decoding has made the diff harder to apply. Its first line then says so. */
struct caveats {
	bool no_context, tags, converted;
};

static bool hides_any(const struct version *version, size_t first, size_t count)
{
	for (size_t line = first; line < first + count; line++)
		if (version_hides(version, line))
			return true;
	return false;
}

static void write_hunk(struct buf *out, const struct extent *extent, const struct comparison *comparison,
		       struct caveats *caveats)
{
	size_t old_count = extent->end - extent->start, new_count = old_count;
	size_t new_start = extent->items->new_line - (extent->items->old_line - extent->start);

	EACH(difference, extent) {
		new_count += difference->new_count - difference->old_count;
		caveats->tags |= hides_any(&comparison->old, difference->old_line, difference->old_count) ||
				 hides_any(&comparison->new, difference->new_line, difference->new_count);
	}
	/* git takes a hunk with nothing after its last change to be at the end of the file. */
	caveats->no_context |=
		extent_of(&extent->items[extent->len - 1]).end == extent->end &&
		(extent->end < comparison->old.lines.len || (!old_count && extent->start == 1));
	buf_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", extent->start + (old_count > 0), old_count,
		   new_start + (new_count > 0), new_count);
	extent_write(out, extent, comparison, write_line);
}

static void write_terminated(struct buf *out, char sign, struct span line)
{
	buf_putc(out, sign);
	text_repair(out, line);
	buf_putc(out, '\0');
}

static void tell_listener(const struct hunk_listener *listener, const char *path, const struct extent *extent,
			  const struct comparison *comparison)
{
	AUTO_BUF text = {0};
	AUTO_STRVEC lines = {0};

	extent_write(&text, extent, comparison, write_terminated);
	for (struct span rest = buf_span(&text), line; span_next(&rest, '\0', &line);)
		strvec_push(&lines, line.data);
	listener->take(listener->context, path, (int)extent->start + (extent->end > extent->start), &lines);
}

static void write_file(struct buf *out, const struct edit *from, const struct edit *to, struct span written,
		       struct caveats *caveats, const struct hunk_listener *listener)
{
	AUTO_COMPARISON comparison = {0};
	AUTO_EXTENTS extents = {0};
	AUTO_DECODED old_text = {0};
	AUTO_DECODED new_text = {0};
	struct span before = encoding_narrow(&old_text, buf_span(&from->before.bytes));
	struct span after = encoding_narrow(&new_text, buf_span(&to->after.bytes));

	caveats->converted |= before.data != buf_text(&from->before.bytes);
	write_header(out, from, to);
	comparison_make(&comparison, before, after, written, lines_split);
	EACH(difference, &comparison.differences)
		extents_add(&extents, extent_widen(extent_of(difference), &comparison.old, CONTEXT_LINES,
						   version_hides));
	if (!extents.len)
		return;
	write_name(out, "--- ", "a/", from->path, from->before.exists);
	write_name(out, "+++ ", "b/", to->path, to->after.exists);
	EACH(extent, &extents) {
		write_hunk(out, extent, &comparison, caveats);
		if (listener && from->before.exists)
			tell_listener(listener, from->path, extent, &comparison);
	}
}

void unified_emit(struct buf *out, const struct edits *edits, struct span written)
{
	unified_emit_to(out, edits, written, NULL);
}

void unified_emit_to(struct buf *out, const struct edits *edits, struct span written,
		     const struct hunk_listener *listener)
{
	AUTO_FREE const struct edit **partners = paths_pair_moves(edits);
	AUTO_BUF diff = {0};
	struct caveats caveats = {0};

	EACH(edit, edits) {
		const struct edit *partner = partners[edit - edits->items];

		if (!content_equal(&edit->before, &edit->after) && (!partner || edit->after.exists))
			write_file(&diff, partner ? partner : edit, edit, written, &caveats, listener);
	}
	if (caveats.tags)
		buf_puts(
			out,
			"# A changed line holds a redacted secret, which git cannot put back: use `assay apply`.\n");
	else if (caveats.converted)
		buf_puts(
			out,
			"# A file in UTF-16 or UTF-32 is shown as UTF-8, which git cannot apply: use `assay apply`.\n");
	else if (caveats.no_context)
		buf_puts(out, "# Context stops short of a secret: use `git apply --unidiff-zero`.\n");
	buf_add(out, buf_span(&diff));
}
