#include "agent/change/parts.h"

#include "agent/change/source.h"
#include "util/path.h"

#define OTHERS_BYTES (4 * KIB)

/* Moves as many whole lines as one conversation takes from `*rest`. No single line is longer than that. */
static struct span next_slice(struct span *rest)
{
	struct span slice = span_head(*rest, CHANGE_PART_BYTES);

	while (slice.len < rest->len && !span_ends(slice, "\n"))
		slice.len--;
	*rest = span_skip(*rest, slice.len);
	return slice;
}

/* The size of the files from `first` on that share its folder; 0 if the file before does too. */
static size_t folder_size(const struct change *change, const struct changed_file *first)
{
	const struct changed_file *end = change->files.items + change->files.len;
	struct span folder = path_folder(first->path);
	size_t size = 0;

	if (first > change->files.items && span_equal(path_folder(first[-1].path), folder))
		return 0;
	for (; first < end && span_equal(path_folder(first->path), folder); first++)
		size += first->text.len;
	return size;
}

static void assign(struct change *change, bool by_folder)
{
	size_t used = 0;

	change->parts = 0;
	EACH(file, &change->files) {
		if (file->treatment != FILE_SHOWN)
			continue;
		size_t together = by_folder ? folder_size(change, file) : 0;
		size_t needed =
			together <= CHANGE_PART_BYTES ? MAX(together, file->text.len) : file->text.len;
		struct span rest = buf_span(&file->text);

		if (!change->parts || used + needed > CHANGE_PART_BYTES) {
			change->parts++;
			used = 0;
		}
		file->part = change->parts - 1;
		used += next_slice(&rest).len;
		for (; rest.len; change->parts++)
			used = next_slice(&rest).len;
		file->extra_parts = change->parts - 1 - file->part;
	}
}

void parts_assign(struct change *change)
{
	assign(change, true);
	if (change->parts > CHANGE_PART_LIMIT)
		assign(change, false);
}

bool change_part_has(const struct changed_file *file, size_t part)
{
	return file->treatment == FILE_SHOWN && part >= file->part && part <= file->part + file->extra_parts;
}

static void render_file(struct buf *out, const struct changed_file *file, size_t part)
{
	struct span rest = buf_span(&file->text), slice = next_slice(&rest);

	for (size_t i = file->part; i < part; i++)
		slice = next_slice(&rest);
	if (part > file->part) {
		buf_puts(out, "== ");
		source_print_path(out, file->path);
		buf_puts(out, " (continued; its earlier lines are reviewed separately)\n");
	}
	buf_add(out, slice);
	if (rest.len)
		buf_puts(out, "(the rest of this file's diff is reviewed separately)\n");
}

static void mention_file(struct buf *out, const struct changed_file *file)
{
	buf_printf(out, "%c ", file->status);
	source_print_path(out, file->path);
	if (file->added || file->removed)
		buf_printf(out, " +%zu -%zu", file->added, file->removed);
	buf_printf(out, ": %s\n", file->reason ? file->reason : "reviewed separately");
}

void change_render(struct buf *out, const struct change *change, size_t part)
{
	AUTO_BUF others = {0};
	size_t unlisted = 0;

	buf_puts(out, "A line's own text starts right after the first `|`. Before it: head's line number, "
		      "`+` if added; or `-` if removed.\n");
	EACH(file, &change->files)
		if (change_part_has(file, part))
			render_file(out, file, part);
	/* Those that no conversation shows come first, since the list may be cut. */
	for (int shown = 0; shown <= 1; shown++) {
		EACH(file, &change->files) {
			if (change_part_has(file, part) || (file->treatment == FILE_SHOWN) != shown)
				continue;
			if (others.len < OTHERS_BYTES)
				mention_file(&others, file);
			else
				unlisted++;
		}
	}
	if (others.len)
		buf_printf(out, "\nAlso changed, not shown here:\n%s", buf_text(&others));
	if (unlisted)
		buf_printf(out, "and %zu more\n", unlisted);
}
