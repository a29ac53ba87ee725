#include "agent/brief/context.h"

#include "agent/brief/mentions.h"
#include "agent/change/outline.h"
#include "project/file_kind.h"

#define LINE_BYTES 300
#define LINE_OVERHEAD 6
#define HELPER_LINES 50
#define USER_LINES 25
#define NEARBY_LINES 2
/* A name with more definitions than this says too little about which one is meant. */
#define AMBIGUOUS 4
/* Of a name with more uses than this, the nearest few must do. */
#define COMMON 60
#define UNSHOWN_BYTES 300
#define SMALL_FILE_BYTES (2 * KIB)
/* A project is small if its untouched source is at most this many times the limit. */
#define SMALL_PROJECT 2
#define WHOLE_FILE ((struct stretch){0, SIZE_MAX})

/* The lines chosen from one file. */
struct excerpt {
	struct outline outline;
	bool *wanted; /* NULL until the file is opened */
	bool any;
};

struct selection {
	struct mentions found;
	struct excerpt *excerpts; /* one for each of the searched files */
	ARRAY(size_t) order;	  /* of those that have lines: most relevant first */
	size_t room;
};

static void selection_release(struct selection *selection)
{
	for (size_t i = 0; selection->excerpts && i < selection->found.files.len; i++) {
		outline_release(&selection->excerpts[i].outline);
		free(selection->excerpts[i].wanted);
	}
	free(selection->excerpts);
	free(selection->order.items);
	mentions_release(&selection->found);
}

/* Redacts the whole file before any line is cut from it. One that cannot be redacted has no lines. */
static struct excerpt *open_file(struct selection *selection, size_t index)
{
	struct excerpt *excerpt = &selection->excerpts[index];
	struct source *source = &selection->found.files.items[index].source;

	if (!excerpt->wanted) {
		if (!source_redact(source))
			source->lines.len = 0;
		outline_start(&excerpt->outline, source);
		excerpt->wanted = xalloc(source->lines.len, sizeof(bool));
	}
	return excerpt;
}

static size_t cost_of(struct selection *selection, size_t index, struct stretch lines)
{
	const struct searched_file *file = &selection->found.files.items[index];
	const struct excerpt *excerpt = open_file(selection, index);
	size_t cost = 0;

	for (size_t i = lines.start; i < MIN(lines.end, file->source.lines.len); i++)
		if (!excerpt->wanted[i] && !mentions_is_shown(file, i))
			cost += MIN(file->source.lines.items[i].len, LINE_BYTES) + LINE_OVERHEAD;
	return cost && !excerpt->any ? cost + strlen(file->entry->path) + LINE_OVERHEAD : cost;
}

/* Takes the lines if there is room for them all. */
static bool take(struct selection *selection, size_t index, struct stretch lines)
{
	const struct searched_file *file = &selection->found.files.items[index];
	struct excerpt *excerpt = open_file(selection, index);
	size_t cost = cost_of(selection, index, lines);

	if (!cost || cost > selection->room)
		return !cost;
	selection->room -= cost;
	for (size_t i = lines.start; i < MIN(lines.end, file->source.lines.len); i++)
		excerpt->wanted[i] = !mentions_is_shown(file, i);
	if (!excerpt->any)
		*PUSH(&selection->order) = index;
	excerpt->any = true;
	return true;
}

/* The line and its neighbours, under the first line of its definition; with `whole`, all of a small one. */
static bool take_mention(struct selection *selection, const struct mention *mention, bool whole)
{
	if (selection->room < 10 * LINE_OVERHEAD)
		return false;
	const struct outline *outline = &open_file(selection, mention->file)->outline;
	size_t line = mention->line, most = mention->defines ? HELPER_LINES : USER_LINES;

	if (line >= outline->source->lines.len)
		return false;
	struct definition definition = outline_enclosing(outline, line);
	struct stretch near = {line - MIN(line, NEARBY_LINES), line + 1 + NEARBY_LINES};

	if (definition.kind) {
		struct stretch extent = outline_extent(outline, &definition, most);

		near = (struct stretch){MAX(near.start, extent.start),
					MIN(near.end, MAX(extent.end, line + 1))};
		if (mention->defines || (whole && extent.end - definition.line <= most))
			near = extent;
	}
	if (!take(selection, mention->file, near) &&
	    !take(selection, mention->file, (struct stretch){line, line + 1}))
		return false;
	for (int depth = 0; definition.kind && depth < 2; depth++) {
		take(selection, mention->file, (struct stretch){definition.line, definition.line + 1});
		definition = outline_outer(outline, &definition);
	}
	return true;
}

/* Of the definitions of a name that changed lines rely on, the nearest. */
static void take_helpers(struct selection *selection)
{
	EACH(name, &selection->found.names) {
		if (name->changed || name->definitions > AMBIGUOUS)
			continue;
		for (size_t i = 0; i < MIN(name->mentions.len, 2); i++)
			take_mention(selection, &name->mentions.items[i], true);
	}
}

/* Lower comes first: each file's first use before any file's second, and the product before its tests. */
static size_t rank_of(const struct mentions *found, const struct searched_name *name, size_t index)
{
	size_t file = name->mentions.items[index].file, rank = 0;

	for (size_t i = 0; i < index; i++)
		rank += name->mentions.items[i].file == file ? 4 : 0;
	return rank + (name->uses > COMMON ? index * 5 : index / 4) +
	       (name->definitions > AMBIGUOUS ? 8 : 0) +
	       (path_is_test(found->files.items[file].entry->path) ? 6 : 0);
}

/* In rounds, so that a name with many users leaves room for the others. */
static void take_users(struct selection *selection, size_t first_rank, size_t end_rank, bool whole)
{
	for (size_t rank = first_rank; rank < end_rank; rank++)
		EACH(name, &selection->found.names)
			for (size_t i = 0; name->changed && i < name->mentions.len; i++)
				if (!name->mentions.items[i].defines &&
				    rank_of(&selection->found, name, i) == rank)
					take_mention(selection, &name->mentions.items[i], whole);
}

/* The rest of each changed file, if that is at most `most` bytes: it has the imports and the constants. */
static void take_changed_files(struct selection *selection, size_t most)
{
	const struct mentions *found = &selection->found;

	for (size_t i = 0; i < found->files.len && found->files.items[i].changed; i++)
		if (!path_is_test(found->files.items[i].entry->path) &&
		    cost_of(selection, i, WHOLE_FILE) <= most)
			take(selection, i, WHOLE_FILE);
}

/* Fills the room with a small project's files; with its tests only if all fits. Returns whether it did. */
static bool take_project(struct selection *selection)
{
	const struct mentions *found = &selection->found;
	size_t cost = 0;

	for (size_t i = 0; i < found->files.len; i++)
		cost += cost_of(selection, i, WHOLE_FILE);
	bool fits = cost <= selection->room;

	take_changed_files(selection, SIZE_MAX);
	for (size_t i = 0; i < selection->order.len; i++)
		if (!path_is_test(found->files.items[selection->order.items[i]].entry->path))
			take(selection, selection->order.items[i], WHOLE_FILE);
	for (size_t i = 0; i < found->files.len; i++)
		if (fits || !path_is_test(found->files.items[i].entry->path))
			take(selection, i, WHOLE_FILE);
	return fits;
}

static void print_excerpt(struct buf *out, const struct searched_file *file, const bool *wanted)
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

/* So that the model does not take the users it sees for all there are. */
static void print_unshown(struct buf *out, const struct selection *selection)
{
	const struct mentions *found = &selection->found;
	AUTO_BUF names = {0};

	EACH(name, &found->names) {
		size_t left = name->changed ? name->uses : 0;

		EACH(mention, &name->mentions) {
			const struct excerpt *excerpt = &selection->excerpts[mention->file];

			left -= left && !mention->defines && excerpt->any && excerpt->wanted[mention->line];
		}
		if (left && names.len < UNSHOWN_BYTES)
			buf_printf(&names, "%s%s (%zu)", names.len ? ", " : "", name->text, left);
	}
	if (names.len)
		buf_printf(out, "More uses, which may not be shown: %s.\n", buf_text(&names));
	if (found->read < found->files.len)
		buf_printf(out, "Only the nearest %zu of %zu source files were searched.\n", found->read,
			   found->files.len);
}

int context_render(struct buf *out, struct repo *repo, const struct range *range, const struct change *change,
		   size_t part, size_t limit, struct error *err)
{
	enum {
		FIRST_RANKS = 2,
		RANKS = 40
	};
	AUTO(selection_release) struct selection selection = {0};

	if (mentions_find(&selection.found, repo, &range->tree[SIDE_HEAD], change, part,
			  SMALL_PROJECT * limit, err) < 0)
		return -1;
	selection.excerpts = xalloc(selection.found.files.len, sizeof(*selection.excerpts));
	/* Users and helpers each have a share of their own, and then the rest goes to whichever wants it. */
	selection.room = limit / 2;
	take_users(&selection, 0, FIRST_RANKS, false);
	selection.room += limit / 3;
	take_helpers(&selection);
	selection.room += limit - limit / 2 - limit / 3;
	take_users(&selection, 0, FIRST_RANKS, true);
	take_users(&selection, FIRST_RANKS, RANKS, false);
	take_helpers(&selection);
	take_users(&selection, FIRST_RANKS, RANKS, true);
	take_changed_files(&selection, SMALL_FILE_BYTES);
	bool everything = selection.found.whole && take_project(&selection);

	EACH(index, &selection.order)
		print_excerpt(out, &selection.found.files.items[*index], selection.excerpts[*index].wanted);
	if (!everything)
		print_unshown(out, &selection);
	else if (selection.order.len)
		buf_puts(out, "With the diff, that is every source file that was found.\n");
	return 0;
}
