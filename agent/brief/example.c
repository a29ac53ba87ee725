#include "agent/brief/example.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "util/path.h"

#define IMPORT_BYTES 200
#define OPENING_BYTES 200
/* How many of the likeliest files are opened, in case they hold only fixtures. */
#define TRIES 8

struct candidate {
	size_t file, likeness;
};

static struct span stem_of(const char *path)
{
	return ends_with(path, ".go") ? span_head(span_of(path_name(path)), strlen(path_name(path)) - 3)
				      : module_name(path);
}

/* Whether a test file's name is `stem` but for a word such as "test_" or ".spec". */
static bool is_named_for(const char *test, struct span stem)
{
	struct span name = span_of(path_name(test));

	span_eat(&stem, "_");
	return span_has(name, stem) &&
	       name.len <= stem.len + strlen(kind_extension(test)) + strlen("_tests.");
}

static size_t likeness(const struct neighbours *files, const struct neighbour *test)
{
	const char *path = test->entry->path;
	size_t best = 0;

	EACH(anchor, &files->anchors) {
		struct span stem = stem_of((*anchor)->path), folders = path_folder((*anchor)->path);
		size_t score = is_named_for(path, stem) ? 16 : span_has(span_of(path), stem) ? 6 : 0;

		for (struct span folder; span_next(&folders, '/', &folder);)
			score += span_has(path_folder(path), folder);
		best = MAX(best, score);
		if (anchor - files->anchors.items == TRIES)
			break;
	}
	/* A new one costs nothing more to show. */
	if (test->changed)
		best += test->changed->status == 'A' ? 64 : 12;
	/* Only a file that mentions one of the change's names has been kept. */
	return best + (test->imports_change ? 4 : 0) + (test->source.plain.len ? 3 : 0);
}

static int likeliest_first(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	if (x->likeness != y->likeness)
		return x->likeness > y->likeness ? -1 : 1;
	return x->file < y->file ? -1 : 1;
}

/* The line on which the first test is named, or SIZE_MAX. */
static size_t first_test(const struct neighbour *file)
{
	const struct language *language = language_of(file->entry->path);
	AUTO_REGEX *pattern = language && language->defines_test ? regex_of(language->defines_test) : NULL;
	struct span text = buf_span(&file->source.plain), match;
	size_t end = 0, line = 0;

	if (!pattern || regex_next(pattern, text, &end, &match) <= 0)
		return SIZE_MAX;
	for (size_t i = 0; i + 1 < end; i++)
		line += text.data[i] == '\n';
	return line;
}

static void take_opening(struct excerpts *excerpts, size_t file, size_t test)
{
	const struct outline *outline = excerpts_outline(excerpts, file);
	const struct span *lines = outline->source->lines.items;

	if (test >= outline->source->lines.len)
		return;
	excerpts->room = OPENING_BYTES + strlen(excerpts->files->items[file].entry->path);
	for (size_t place = test + 1; place; place = outline->parents[place - 1])
		excerpts_take(excerpts, file, (struct stretch){place - 1, place}, SIZE_MAX);
	excerpts->room = IMPORT_BYTES;
	/* How the changed code is reached matters most. */
	for (int any = 0; any < 2; any++)
		for (size_t i = 0; i < test; i++)
			if (span_starts(lines[i], "package ") ||
			    (outline_is_import(lines[i]) && !outline->is_prose[i] &&
			     (any || neighbours_are_imported_by(excerpts->files, lines[i]))))
				excerpts_take(excerpts, file, (struct stretch){i, i + 1}, SIZE_MAX);
}

const char *example_take(struct excerpts *excerpts, struct repo *repo)
{
	struct neighbours *files = excerpts->files;
	AUTO(array_release) ARRAY(struct candidate) candidates = {0};

	for (size_t i = 0; i < files->len; i++)
		if (files->items[i].distance < DISTANCE_FOREIGN && path_is_test(files->items[i].entry->path))
			*PUSH(&candidates) = (struct candidate){i, likeness(files, &files->items[i])};
	if (candidates.len)
		qsort(candidates.items, candidates.len, sizeof(*candidates.items), likeliest_first);
	for (size_t i = 0; i < MIN(candidates.len, TRIES); i++) {
		struct neighbour *file = &files->items[candidates.items[i].file];

		if (!file->source.plain.len)
			neighbour_read(file, repo);
		size_t test = first_test(file);

		if (test == SIZE_MAX)
			continue;
		take_opening(excerpts, candidates.items[i].file, test);
		return file->entry->path;
	}
	return NULL;
}
