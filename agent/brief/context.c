#include "agent/brief/context.h"

#include "agent/brief/example.h"
#include "agent/brief/leads.h"
#include "project/file_kind.h"

/* Every turn pays for the context again, so it grows with the changed code, between these. */
#define LEAST_ROOM 2560
#define MOST_ROOM (12 * KIB)
/* A project is small up to this much untouched source, and this many files. It gets some more room. */
#define SMALL_PROJECT_BYTES (24 * KIB)
#define SMALL_PROJECT_FILES 100
#define SMALL_PROJECT_ROOM (2 * KIB)
/* The bytes that a lead of full weight earns. A user earns half as many as a definition. */
#define LEAD_BYTES 3000
#define DEFINITION_LINES 400
#define OPENING_LINES 14
#define NEARBY_LINES 2
#define SMALL_FILE_BYTES KIB
#define UNSHOWN_BYTES 200

static size_t room_for(const struct neighbours *files)
{
	size_t code = 0;

	EACH(file, &files->anchors)
		code += (*file)->text.len;
	return MIN(LEAST_ROOM + code / 2, MOST_ROOM);
}

static struct stretch one_line(size_t line)
{
	return (struct stretch){line, line + 1};
}

static bool is_code(const struct outline *outline, size_t line)
{
	return !outline->is_prose[line] && span_trim(outline->source->lines.items[line]).len;
}

/* A line with the code next to it, as far as that lies within `bounds`. */
static struct stretch around(const struct outline *outline, size_t line, struct stretch bounds)
{
	struct stretch near = one_line(line);

	while (near.start > bounds.start && line - near.start < NEARBY_LINES &&
	       is_code(outline, near.start - 1))
		near.start--;
	while (near.end < bounds.end && near.end - line <= NEARBY_LINES && is_code(outline, near.end))
		near.end++;
	return near;
}

/* Takes the definition that holds a mention or, if that has not earned its bytes, the lines nearest to it. */
static void take_lead(struct excerpts *excerpts, const struct lead *lead, size_t most)
{
	const struct mention *mention = lead->mention;
	const struct outline *outline = excerpts_outline(excerpts, mention->file);
	size_t line = mention->line, file = mention->file;

	if (line >= outline->source->lines.len)
		return;
	struct definition definition = outline_enclosing(outline, line);
	struct stretch whole = definition.kind ? outline_extent(outline, &definition, DEFINITION_LINES)
					       : (struct stretch){0, outline->source->lines.len};
	struct stretch opening = {line, MIN(line + OPENING_LINES, whole.end)};
	bool is_function = definition.kind == DEFINES_FUNCTION, taken;
	size_t earned = (size_t)(lead->weight * LEAD_BYTES);

	most = MIN(most, mention->defines ? earned : earned / 2);
	if (mention->defines && definition.kind)
		taken = excerpts_take(excerpts, file, whole, most) ||
			(definition.kind != DEFINES_TYPE && excerpts_take(excerpts, file, opening, most));
	else
		taken = (is_function && excerpts_take(excerpts, file, whole, most)) ||
			excerpts_take(excerpts, file, around(outline, line, whole), most) ||
			excerpts_take(excerpts, file, one_line(line), most);
	if (!taken)
		return;
	for (int depth = 0; definition.kind && depth < 2; depth++) {
		excerpts_take(excerpts, file, one_line(definition.line), SIZE_MAX);
		definition = outline_outer(outline, &definition);
	}
}

/* In two rounds, so that one long function does not take the place of several short ones. */
static void take_leads(struct excerpts *excerpts, const struct mentions *found)
{
	AUTO(array_release) struct leads leads = {0};
	size_t share = excerpts->room / 3;

	leads_rank(&leads, found);
	for (int round = 0; round < 2; round++)
		EACH(lead, &leads)
			if (excerpts->room > 80 && (round || lead->weight >= leads.items->weight / 2))
				take_lead(excerpts, lead, round ? SIZE_MAX : share);
}

static bool is_product(const struct neighbour *file)
{
	return !path_is_test(file->entry->path);
}

/* The rest of a changed file has its imports and its constants. */
static void take_changed_files(struct excerpts *excerpts)
{
	for (size_t i = 0; i < excerpts->files->len && excerpts->files->items[i].changed; i++)
		if (is_product(&excerpts->files->items[i]))
			excerpts_take(excerpts, i, WHOLE_FILE, SMALL_FILE_BYTES);
}

/* What it costs to show the rest of a file, less for one that is tied to the change. 0 if nothing is left. */
static size_t price_of(struct excerpts *excerpts, size_t index)
{
	const struct neighbour *file = &excerpts->files->items[index];
	size_t cost = is_product(file) ? excerpts_cost(excerpts, index, WHOLE_FILE) : 0;

	return file->changed || file->is_imported || file->imports_change ? cost : 2 * cost;
}

/*
 * In a small project any file may bear on the change, and to ask for one costs a turn. So the cheapest are
 * shown whole, and the others are named.
 */
static void take_project(struct buf *left, struct excerpts *excerpts)
{
	size_t count = excerpts->files->len;

	excerpts->room += SMALL_PROJECT_ROOM;
	for (size_t best = 0; best < count;) {
		size_t lowest = SIZE_MAX;

		best = count;
		for (size_t i = 0; i < count; i++) {
			size_t price = price_of(excerpts, i);

			if (price && price < lowest &&
			    excerpts_cost(excerpts, i, WHOLE_FILE) <= excerpts->room) {
				lowest = price;
				best = i;
			}
		}
		if (best < count)
			excerpts_take(excerpts, best, WHOLE_FILE, SIZE_MAX);
	}
	for (size_t i = 0; i < count && left->len < 2 * UNSHOWN_BYTES; i++) {
		if (price_of(excerpts, i)) {
			buf_puts(left, left->len ? ", " : "");
			source_print_path(left, excerpts->files->items[i].entry->path);
		}
	}
}

/* So that the model does not take the users it sees for all there are. */
static void print_unshown(struct buf *out, const struct excerpts *excerpts, const struct mentions *found)
{
	AUTO_BUF names = {0};

	EACH(name, &found->names) {
		size_t left = name->given->role == NAME_CHANGED ? name->uses : 0;

		EACH(mention, &name->mentions)
			left -= left && !mention->defines &&
				excerpts_have(excerpts, mention->file, mention->line);
		if (left && names.len < UNSHOWN_BYTES)
			buf_printf(&names, "%s%s (%zu)", names.len ? ", " : "", name->given->text, left);
	}
	if (names.len)
		buf_printf(out, "More uses, which may not be shown: %s.\n", buf_text(&names));
	if (found->read < found->files.len)
		buf_printf(out, "Only the nearest %zu of %zu source files were searched.\n", found->read,
			   found->files.len);
}

int context_render(struct buf *out, struct repo *repo, const struct range *range, const struct change *change,
		   size_t part, struct error *err)
{
	AUTO(mentions_release) struct mentions found = {0};
	AUTO_EXCERPTS excerpts = {0};
	AUTO_BUF left = {0};

	if (mentions_find(&found, repo, &range->tree[SIDE_HEAD], change, part, SMALL_PROJECT_BYTES, err) < 0)
		return -1;
	excerpts_start(&excerpts, &found.files, room_for(&found.files));
	take_leads(&excerpts, &found);
	bool is_small = found.whole && found.files.len <= SMALL_PROJECT_FILES;

	if (is_small)
		take_project(&left, &excerpts);
	else
		take_changed_files(&excerpts);
	const char *example = example_take(&excerpts, repo);

	excerpts_print(out, &excerpts);
	if (!is_small)
		print_unshown(out, &excerpts, &found);
	else if (left.len)
		buf_printf(out, "Other source that is not shown whole includes: %s.\n", buf_text(&left));
	else if (excerpts.order.len)
		buf_puts(out, "With the diff, that is all the source that was found, but for tests.\n");
	if (example) {
		buf_puts(out, "The nearest test file, as a model for a proof's place and style: ");
		source_print_path(out, example);
		buf_putc(out, '\n');
	}
	return 0;
}
