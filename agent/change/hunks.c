#include "agent/change/hunks.h"

#include "agent/change/describe.h"
#include "agent/change/names.h"

#define CONTEXT_LINES 3
#define CONTEXT_LINE_BYTES 400
/* A definition up to this size is shown whole, until doing so has added WHOLE_ALLOWANCE bytes to the file. */
#define WHOLE_LINES 60
#define WHOLE_BYTES (3 * KIB)
#define WHOLE_ALLOWANCE (8 * KIB)
/* A deleted file beyond this size is shown as a list of what it defined. */
#define DELETED_BYTES (8 * KIB)

static struct stretch stretch_of(size_t first, size_t count)
{
	return (struct stretch){first, first + count};
}

struct rendering {
	struct changed_file *file;
	const struct source *sides;
	struct outline outlines[2];
	bool is_code;
	bool *wanted; /* for each line of head */
	size_t allowance;
};

static void rendering_release(struct rendering *rendering)
{
	outline_release(&rendering->outlines[SIDE_BASE]);
	outline_release(&rendering->outlines[SIDE_HEAD]);
	free(rendering->wanted);
}

static void want(struct rendering *rendering, struct stretch lines)
{
	for (size_t i = lines.start; i < MIN(lines.end, rendering->sides[SIDE_HEAD].lines.len); i++)
		rendering->wanted[i] = true;
}

/*
 * Marks the definition that holds a line, whole if it is small, and the first line of each that encloses it.
 */
static void want_definition(struct rendering *rendering, size_t line)
{
	const struct outline *outline = &rendering->outlines[SIDE_HEAD];
	struct definition definition = outline_enclosing(outline, line);

	if (!definition.kind)
		return;
	struct stretch extent = outline_extent(outline, &definition, WHOLE_LINES);
	size_t cost = 0;

	for (size_t i = extent.start; i < extent.end; i++)
		cost += rendering->wanted[i] ? 0 : outline->source->lines.items[i].len;
	if (extent.end - definition.line <= WHOLE_LINES && cost <= MIN(WHOLE_BYTES, rendering->allowance)) {
		want(rendering, extent);
		rendering->allowance -= cost;
	}
	for (int depth = 0; definition.kind && depth < 3; depth++) {
		rendering->wanted[definition.line] = true;
		definition = outline_outer(outline, &definition);
	}
}

static void choose_lines(struct rendering *rendering, const struct differences *differences)
{
	size_t count = rendering->sides[SIDE_HEAD].lines.len;

	EACH(difference, differences) {
		struct stretch lines = stretch_of(difference->new_line, difference->new_count);

		want(rendering, (struct stretch){lines.start - MIN(lines.start, CONTEXT_LINES),
						 lines.end + CONTEXT_LINES});
		if (!rendering->is_code || !count)
			continue;
		/* Lines that were only removed belonged to what precedes them. */
		want_definition(rendering, lines.start - (lines.start == lines.end && lines.start));
		if (lines.end > lines.start + 1)
			want_definition(rendering, lines.end - 1);
	}
	/* A gap of one line costs as much to mark as to show. */
	for (size_t i = 2; i < count; i++)
		rendering->wanted[i - 1] |= rendering->wanted[i - 2] && rendering->wanted[i];
}

static void print_changed(struct rendering *rendering, enum side side, struct stretch lines)
{
	const struct source *source = &rendering->sides[side];

	for (size_t i = lines.start; i < lines.end; i++) {
		source_print(&rendering->file->text, source, i, side == SIDE_HEAD ? '+' : '-', SIZE_MAX);
		if (rendering->is_code)
			names_note(rendering->file, &rendering->outlines[side], i);
	}
	if (lines.end > lines.start && lines.end == source->lines.len &&
	    !span_ends(buf_span(&source->plain), "\n"))
		buf_puts(&rendering->file->text, "(no newline at the end)\n");
}

static void print_unchanged(struct rendering *rendering, struct stretch lines)
{
	for (size_t i = lines.start; i < lines.end; i++) {
		if (!rendering->wanted[i])
			continue;
		if (i && !rendering->wanted[i - 1] && rendering->file->shown.items->start < i)
			buf_puts(&rendering->file->text, "...\n");
		source_print(&rendering->file->text, &rendering->sides[SIDE_HEAD], i, ' ',
			     CONTEXT_LINE_BYTES);
		if (rendering->is_code)
			names_note_nearby(rendering->file, &rendering->outlines[SIDE_HEAD], i);
	}
}

static void note_shown(struct changed_file *file, const bool *wanted, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (wanted[i] && (!i || !wanted[i - 1]))
			PUSH(&file->shown)->start = i;
		if (wanted[i])
			file->shown.items[file->shown.len - 1].end = i + 1;
	}
}

static void print_deleted(struct rendering *rendering)
{
	const struct source *base = &rendering->sides[SIDE_BASE];
	struct buf *text = &rendering->file->text;

	buf_printf(text, "(all %zu lines are removed%s)\n", base->lines.len,
		   rendering->is_code ? ", among them these" : "");
	for (size_t i = 0; rendering->is_code && i < base->lines.len && text->len < DELETED_BYTES; i++) {
		if (!outline_read(base->lines.items[i]).kind)
			continue;
		source_print(text, base, i, '-', CONTEXT_LINE_BYTES);
		names_note(rendering->file, &rendering->outlines[SIDE_BASE], i);
	}
}

void hunks_render(struct changed_file *file, const struct differences *differences,
		  const struct source sides[2])
{
	size_t count = sides[SIDE_HEAD].lines.len, next = 0;
	AUTO(rendering_release)
	struct rendering rendering = {
		.file = file,
		.sides = sides,
		.is_code = !describe_is_data(file->path),
		.wanted = xalloc(count, sizeof(bool)),
		.allowance = WHOLE_ALLOWANCE,
	};

	for (size_t side = 0; rendering.is_code && side < COUNT(rendering.outlines); side++)
		outline_start(&rendering.outlines[side], &sides[side]);
	if (file->status == 'D' && sides[SIDE_BASE].plain.len > DELETED_BYTES) {
		print_deleted(&rendering);
		return;
	}
	choose_lines(&rendering, differences);
	note_shown(file, rendering.wanted, count);
	EACH(difference, differences) {
		print_unchanged(&rendering, (struct stretch){next, difference->new_line});
		print_changed(&rendering, SIDE_BASE, stretch_of(difference->old_line, difference->old_count));
		print_changed(&rendering, SIDE_HEAD, stretch_of(difference->new_line, difference->new_count));
		next = difference->new_line + difference->new_count;
	}
	print_unchanged(&rendering, (struct stretch){next, count});
}
