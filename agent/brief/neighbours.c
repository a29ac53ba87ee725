#include "agent/brief/neighbours.h"

#include "agent/change/describe.h"
#include "agent/change/outline.h"
#include "project/file_kind.h"
#include "util/lookup.h"
#include "util/path.h"

#define FILE_BYTES (512 * KIB)
/* How many of the anchors distances are measured from, and imports are read in. */
#define MEASURED_ANCHORS 16
/* In a partial clone, how many of the nearest files are worth waiting for. */
#define FETCH_LIMIT 200
/* Of files whose names an import fits, as every util.py does, how many go before nearer ones. */
#define IMPORTED_LIMIT 300

void neighbours_release(struct neighbours *files)
{
	EACH(file, files)
		source_release(&file->source);
	free(files->items);
	free(files->anchors.items);
	listing_release(&files->listing);
	*files = (struct neighbours){0};
}

bool neighbour_shows(const struct neighbour *file, size_t line)
{
	size_t low = 0, high = file->changed ? file->changed->shown.len : 0;

	while (low < high) {
		size_t middle = (low + high) / 2;
		struct stretch shown = file->changed->shown.items[middle];

		if (line < shown.start)
			high = middle;
		else if (line >= shown.end)
			low = middle + 1;
		else
			return true;
	}
	return false;
}

size_t neighbour_read(struct neighbour *file, struct repo *repo)
{
	const struct oid *id = &file->entry->id;
	AUTO_BUF bytes = {0};
	struct error ignored;
	size_t size;

	source_release(&file->source);
	if (!object_is_here(repo, id) || object_size(&size, repo, id, &ignored) < 0 || size > FILE_BYTES ||
	    object_read(&bytes, repo, id, &ignored) < 0)
		return 0;
	if (!kind_is_binary(buf_span(&bytes)) && !kind_says_generated(buf_span(&bytes)))
		source_decode(&file->source, buf_span(&bytes));
	return MAX(size, 1);
}

struct span module_name(const char *path)
{
	struct span name = span_of(path_name(path)), stem = name, folders = path_folder(path);

	span_next(&name, '.', &stem);
	if (span_is(stem, "index") || span_is(stem, "__init__") || span_is(stem, "mod") ||
	    span_is(name, "go"))
		while (span_next(&folders, '/', &stem))
			continue;
	return stem;
}

/* As outline_next_name, but the name of a module may hold hyphens. */
static bool next_module(struct span *rest, struct span *name)
{
	struct span more;

	if (!outline_next_name(rest, name))
		return false;
	while (span_starts(*rest, "-") && outline_next_name(rest, &more))
		name->len = (size_t)(rest->data - name->data);
	return true;
}

bool neighbours_are_imported_by(const struct neighbours *files, struct span line)
{
	for (struct span name; next_module(&line, &name);)
		for (size_t i = 0; i < MIN(files->anchors.len, MEASURED_ANCHORS); i++)
			if (span_equal(name, module_name(files->anchors.items[i]->path)))
				return true;
	return false;
}

/* Steps up from one file's folder and down to the other's. Another language is further than any folder. */
static size_t distance_between(const char *from, const char *to)
{
	const char *mine = kind_extension(from), *theirs = kind_extension(to);
	size_t common = 0, steps = 0;
	bool related =
		streq(mine, theirs) || (*mine && *theirs && strchr("ch", *mine) && strchr("ch", *theirs));

	for (size_t i = 0; from[i] && from[i] == to[i]; i++)
		common = from[i] == '/' ? i + 1 : common;
	for (const char *at = from + common; *at; at++)
		steps += *at == '/' ? 4 : 0;
	for (const char *at = to + common; *at; at++)
		steps += *at == '/';
	return steps + (related ? 1 : DISTANCE_FOREIGN);
}

static int nearest_first(const void *a, const void *b)
{
	const struct neighbour *x = a, *y = b;

	if (x->distance && y->distance && x->is_imported != y->is_imported)
		return x->is_imported ? -1 : 1;
	if (x->distance != y->distance)
		return x->distance < y->distance ? -1 : 1;
	return x->entry < y->entry ? -1 : 1;
}

static void choose_anchors(struct neighbours *files, const struct change *change, size_t part)
{
	for (int tests = 0; tests < 2 && !files->anchors.len; tests++)
		EACH(file, &change->files)
			if (change_part_has(file, part) && !describe_is_data(file->path) &&
			    path_is_test(file->path) == tests)
				*PUSH(&files->anchors) = file;
}

/* Source, or what shares its extension with a changed file, as in a language that assay does not know. */
static bool is_relevant(const struct neighbours *files, const char *path)
{
	enum kind kind = kind_of(path);

	if (kind != KIND_OTHER || *path_name(path) == '.' || !*kind_extension(path))
		return kind == KIND_SOURCE;
	for (size_t i = 0; i < MIN(files->anchors.len, MEASURED_ANCHORS); i++)
		if (streq(kind_extension(files->anchors.items[i]->path), kind_extension(path)))
			return true;
	return false;
}

static void choose_files(struct neighbours *files, const struct change *change, size_t part)
{
	AUTO_LOOKUP places = {0};

	for (size_t i = 0; i < change->files.len; i++)
		lookup_add(&places, span_of(change->files.items[i].path), i);
	EACH(entry, &files->listing) {
		if (!entry_is_file(entry) || !is_relevant(files, entry->path) ||
		    path_matches_any(entry->path, strvec_strings(&change->skip)))
			continue;
		const size_t *place = lookup_find(&places, span_of(entry->path));
		const struct changed_file *changed = place ? &change->files.items[*place] : NULL;
		struct neighbour file = {.entry = entry, .distance = SIZE_MAX};

		if (changed && changed->treatment != FILE_SHOWN)
			continue;
		file.changed = changed && change_part_has(changed, part) ? changed : NULL;
		for (size_t i = 0; i < MIN(files->anchors.len, MEASURED_ANCHORS); i++) {
			size_t distance = distance_between(files->anchors.items[i]->path, entry->path);

			file.distance = file.changed ? 0 : MIN(file.distance, distance);
		}
		*PUSH(files) = file;
	}
}

static void sort_files(struct neighbours *files)
{
	if (files->len)
		qsort(files->items, files->len, sizeof(*files->items), nearest_first);
}

static void add_imports(struct lookup *modules, struct span text)
{
	for (struct span line, name; span_next(&text, '\n', &line);)
		if (outline_is_import(line))
			while (next_module(&line, &name))
				lookup_add(modules, name, 0);
}

static void mark_imported(struct neighbours *files, struct repo *repo)
{
	AUTO_LOOKUP modules = {0};
	size_t marked = 0;

	for (size_t i = 0; i < files->len && files->items[i].changed; i++)
		for (size_t a = 0; a < MIN(files->anchors.len, MEASURED_ANCHORS); a++)
			if (files->anchors.items[a] == files->items[i].changed &&
			    neighbour_read(&files->items[i], repo))
				add_imports(&modules, buf_span(&files->items[i].source.plain));
	EACH(file, files) {
		file->is_imported = marked < IMPORTED_LIMIT && file->distance < DISTANCE_FOREIGN &&
				    lookup_find(&modules, module_name(file->entry->path));
		marked += file->is_imported;
	}
}

static void fetch_nearest(const struct neighbours *files, struct repo *repo)
{
	AUTO_OIDS ids = {0};

	for (size_t i = 0; i < MIN(files->len, FETCH_LIMIT); i++)
		*PUSH(&ids) = files->items[i].entry->id;
	objects_fetch(repo, &ids, NULL, &(struct error){0});
}

int neighbours_list(struct neighbours *out, struct repo *repo, const struct oid *tree,
		    const struct change *change, size_t part, struct error *err)
{
	choose_anchors(out, change, part);
	if (!out->anchors.len)
		return 0;
	if (tree_list(&out->listing, repo, tree, err) < 0)
		return -1;
	choose_files(out, change, part);
	sort_files(out);
	mark_imported(out, repo);
	sort_files(out);
	fetch_nearest(out, repo);
	return 0;
}
