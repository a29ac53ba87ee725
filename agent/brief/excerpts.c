#include "agent/brief/excerpts.h"

#define LINE_BYTES 300
#define LINE_OVERHEAD 6
#define PROSE_LINES 8

struct excerpt {
	struct outline outline;
	bool *wanted; /* NULL until the file is opened */
	size_t licence_end;
	bool any;
};

void excerpts_start(struct excerpts *out, struct neighbours *files, size_t room)
{
	*out = (struct excerpts){files, xalloc(files->len, sizeof(*out->items)), .room = room};
}

void excerpts_release(struct excerpts *excerpts)
{
	for (size_t i = 0; excerpts->items && i < excerpts->files->len; i++) {
		outline_release(&excerpts->items[i].outline);
		free(excerpts->items[i].wanted);
	}
	free(excerpts->items);
	free(excerpts->order.items);
}

static size_t licence_end(const struct outline *outline)
{
	const struct source *source = outline->source;
	bool is_licence = false;
	size_t end = 0;

	for (; end < source->lines.len && outline->is_prose[end]; end++)
		is_licence |= span_has(source->lines.items[end], span_of("Copyright"));
	return is_licence ? end : 0;
}

/* The whole file is redacted before any line is cut from it. */
const struct outline *excerpts_outline(struct excerpts *excerpts, size_t file)
{
	struct excerpt *excerpt = &excerpts->items[file];
	struct source *source = &excerpts->files->items[file].source;

	if (!excerpt->wanted) {
		if (!source_redact(source))
			source->lines.len = 0;
		outline_start(&excerpt->outline, source);
		excerpt->licence_end = licence_end(&excerpt->outline);
		excerpt->wanted = xalloc(source->lines.len, sizeof(bool));
	}
	return &excerpt->outline;
}

static bool is_deep_in_prose(const struct outline *outline, size_t line)
{
	if (line < PROSE_LINES || line + 1 == outline->source->lines.len)
		return false;
	for (size_t i = line - PROSE_LINES; i <= line + 1; i++)
		if (!outline->is_prose[i])
			return false;
	return true;
}

static bool would_add(const struct excerpts *excerpts, size_t file, size_t line)
{
	const struct excerpt *excerpt = &excerpts->items[file];

	return line >= excerpt->licence_end && !excerpt->wanted[line] &&
	       !neighbour_shows(&excerpts->files->items[file], line) &&
	       !is_deep_in_prose(&excerpt->outline, line);
}

size_t excerpts_cost(struct excerpts *excerpts, size_t file, struct stretch lines)
{
	const struct source *source = excerpts_outline(excerpts, file)->source;
	size_t cost = 0;

	for (size_t i = lines.start; i < MIN(lines.end, source->lines.len); i++)
		if (would_add(excerpts, file, i))
			cost += MIN(source->lines.items[i].len, LINE_BYTES) + LINE_OVERHEAD;
	if (cost && !excerpts->items[file].any)
		cost += strlen(excerpts->files->items[file].entry->path) + LINE_OVERHEAD;
	return cost;
}

bool excerpts_take(struct excerpts *excerpts, size_t file, struct stretch lines, size_t most)
{
	struct excerpt *excerpt = &excerpts->items[file];
	size_t cost = excerpts_cost(excerpts, file, lines);

	if (!cost || cost > MIN(most, excerpts->room))
		return !cost;
	excerpts->room -= cost;
	for (size_t i = lines.start; i < MIN(lines.end, excerpt->outline.source->lines.len); i++)
		excerpt->wanted[i] |= would_add(excerpts, file, i);
	if (!excerpt->any)
		*PUSH(&excerpts->order) = file;
	excerpt->any = true;
	return true;
}

bool excerpts_have(const struct excerpts *excerpts, size_t file, size_t line)
{
	return excerpts->items[file].any && excerpts->items[file].wanted[line];
}

static void print_excerpt(struct buf *out, const struct neighbour *file, const bool *wanted)
{
	bool started = false;

	buf_puts(out, "== ");
	source_print_path(out, file->entry->path);
	buf_putc(out, '\n');
	for (size_t i = 0; i < file->source.lines.len; i++) {
		if (!wanted[i])
			continue;
		if (started && !wanted[i - 1])
			buf_puts(out, "...\n");
		source_print(out, &file->source, i, ' ', LINE_BYTES);
		started = true;
	}
}

void excerpts_print(struct buf *out, const struct excerpts *excerpts)
{
	EACH(file, &excerpts->order)
		print_excerpt(out, &excerpts->files->items[*file], excerpts->items[*file].wanted);
}
