#include "agent/brief/mentions.h"

#include "agent/change/describe.h"
#include "agent/change/outline.h"
#include "project/file_kind.h"
#include "util/path.h"
#include "util/regex.h"

#define FILE_BYTES (512 * KIB)
#define NAME_LIMIT 160
#define MENTION_LIMIT 40
#define MENTIONS_PER_FILE 4
/* After this many lines, a name is too common for the rest to be worth a look. */
#define USE_LIMIT 400
#define ANCHOR_LIMIT 16
/* In a partial clone, how many of the nearest files are worth waiting for. */
#define FETCH_LIMIT 200

void mentions_release(struct mentions *found)
{
	EACH(file, &found->files)
		source_release(&file->source);
	EACH(name, &found->names)
		free(name->mentions.items);
	free(found->files.items);
	free(found->names.items);
	listing_release(&found->listing);
	*found = (struct mentions){0};
}

bool mentions_is_shown(const struct searched_file *file, size_t line)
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

static struct searched_name *find_name(const struct mentions *found, struct span text)
{
	EACH(name, &found->names)
		if (*name->text == *text.data && span_is(text, name->text))
			return name;
	return NULL;
}

/* Changed names before called ones, and the product's before the tests'. */
static void choose_names(struct mentions *found, const struct change *change, size_t part)
{
	for (int round = 0; round < 4; round++) {
		bool changed = round % 2 == 0, tests = round >= 2;

		EACH(file, &change->files) {
			if (!change_part_has(file, part) || path_is_test(file->path) != tests)
				continue;
			EACH(text, changed ? &file->defines : &file->uses)
				if (found->names.len < NAME_LIMIT && !find_name(found, span_of(*text)))
					*PUSH(&found->names) = (struct searched_name){*text, changed};
		}
	}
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
	return steps + (related ? 1 : 100);
}

static int nearest_first(const void *a, const void *b)
{
	const struct searched_file *x = a, *y = b;

	if (x->distance != y->distance)
		return x->distance < y->distance ? -1 : 1;
	return x->entry < y->entry ? -1 : 1;
}

static int by_path(const void *a, const void *b)
{
	return strcmp((*(const struct changed_file *const *)a)->path,
		      (*(const struct changed_file *const *)b)->path);
}

/* Source, or what shares its extension with a changed file, as in a language that assay does not know. */
static bool is_relevant(const char *path, const struct strvec *anchors)
{
	enum kind kind = kind_of(path);

	if (kind != KIND_OTHER || *path_name(path) == '.' || !*kind_extension(path))
		return kind == KIND_SOURCE;
	EACH(anchor, anchors)
		if (streq(kind_extension(*anchor), kind_extension(path)))
			return true;
	return false;
}

static void choose_files(struct mentions *found, const struct change *change, size_t part)
{
	AUTO_FREE const struct changed_file **sorted = xalloc(change->files.len, sizeof(*sorted));
	AUTO_STRVEC anchors = {0};

	for (size_t i = 0; i < change->files.len; i++) {
		sorted[i] = &change->files.items[i];
		if (change_part_has(sorted[i], part) && !describe_is_data(sorted[i]->path) &&
		    anchors.len < ANCHOR_LIMIT)
			strvec_push(&anchors, sorted[i]->path);
	}
	qsort(sorted, change->files.len, sizeof(*sorted), by_path);
	EACH(entry, &found->listing) {
		if (!anchors.len || !entry_is_file(entry) || !is_relevant(entry->path, &anchors) ||
		    path_matches_any(entry->path, strvec_strings(&change->skip)))
			continue;
		const struct changed_file *key = &(struct changed_file){.path = entry->path};
		const struct changed_file **changed =
			bsearch(&key, sorted, change->files.len, sizeof(*sorted), by_path);
		struct searched_file file = {.entry = entry, .distance = SIZE_MAX};

		if (changed && (*changed)->treatment != FILE_SHOWN)
			continue;
		file.changed = changed && change_part_has(*changed, part) ? *changed : NULL;
		EACH(anchor, &anchors) {
			size_t distance = file.changed ? 0 : distance_between(*anchor, entry->path);

			file.distance = MIN(file.distance, distance);
		}
		*PUSH(&found->files) = file;
	}
	if (found->files.len)
		qsort(found->files.items, found->files.len, sizeof(*found->files.items), nearest_first);
}

static bool is_import(struct span line)
{
	line = span_trim(line);
	return span_starts(line, "import ") || span_starts(line, "from ") || span_starts(line, "use ") ||
	       span_starts(line, "#include");
}

/* Returns whether the mention was kept. */
static bool note_mention(struct searched_name *name, struct mention mention, bool shown, struct span text)
{
	size_t here = 0;

	EACH(earlier, &name->mentions) {
		if (earlier->file == mention.file && earlier->line == mention.line)
			return false;
		here += earlier->file == mention.file;
	}
	if (outline_is_comment(text) || is_import(text))
		return false;
	/* A call is indented, and ends as no definition does; that spares most lines the patterns. */
	bool is_statement =
		span_ends(text, ");") && span_trim(text).len < text.len && !span_has(text, span_of("="));

	mention.defines = !is_statement && span_is(outline_read(text).name, name->text);
	name->definitions += mention.defines;
	name->uses += !mention.defines && !shown;
	if (shown || (!name->changed && !mention.defines) || name->mentions.len == MENTION_LIMIT ||
	    (here >= MENTIONS_PER_FILE && !mention.defines))
		return false;
	*PUSH(&name->mentions) = mention;
	return true;
}

static bool scan_file(struct mentions *found, size_t index, const struct regex *names)
{
	const struct searched_file *file = &found->files.items[index];
	struct span text = buf_span(&file->source.plain), rest = text, line = {text.data, 0}, match;
	size_t offset = 0, lines = 0;
	bool kept = false;

	while (regex_next(names, text, &offset, &match) > 0) {
		struct searched_name *name = find_name(found, match);

		while (rest.data <= match.data && span_next(&rest, '\n', &line))
			lines++;
		/* Of a common name, only a line in the first column may still be its definition. */
		if (name->uses > USE_LIMIT && (name->definitions || *line.data == ' ' || *line.data == '\t'))
			name->uses++;
		else
			kept |= note_mention(name, (struct mention){index, lines - 1},
					     mentions_is_shown(file, lines - 1), span_head(line, KIB));
	}
	return kept;
}

static struct regex *compile_names(const struct mentions *found)
{
	AUTO_BUF pattern = {0};

	buf_puts(&pattern, "\\b(?:");
	EACH(name, &found->names)
		buf_printf(&pattern, "%s|", name->text);
	buf_puts(&pattern, "(*FAIL))\\b");
	return regex_of(buf_text(&pattern));
}

/* Context is a help, not a need: what cannot be fetched or read is passed over, and counted as unread. */
static void fetch_nearest(const struct mentions *found, struct repo *repo)
{
	AUTO_OIDS ids = {0};

	for (size_t i = 0; i < MIN(found->files.len, FETCH_LIMIT); i++)
		*PUSH(&ids) = found->files.items[i].entry->id;
	objects_fetch(repo, &ids, NULL, &(struct error){0});
}

static bool read_file(struct buf *out, struct repo *repo, const struct oid *id)
{
	struct error ignored;
	size_t size;

	return object_is_here(repo, id) && object_size(&size, repo, id, &ignored) == 0 &&
	       size <= FILE_BYTES && object_read(out, repo, id, &ignored) == 0;
}

int mentions_find(struct mentions *out, struct repo *repo, const struct oid *tree,
		  const struct change *change, size_t part, size_t keep, struct error *err)
{
	size_t untouched = 0;

	if (tree_list(&out->listing, repo, tree, err) < 0)
		return -1;
	choose_names(out, change, part);
	choose_files(out, change, part);
	fetch_nearest(out, repo);
	AUTO_REGEX *names = compile_names(out);

	for (size_t i = 0; i < MIN(out->files.len, MENTIONS_FILES) && out->bytes < MENTIONS_BYTES; i++) {
		struct searched_file *file = &out->files.items[i];
		AUTO_BUF bytes = {0};

		if (!read_file(&bytes, repo, &file->entry->id))
			continue;
		out->read++;
		out->bytes += bytes.len;
		if (kind_is_binary(buf_span(&bytes)) || kind_says_generated(buf_span(&bytes)))
			continue;
		untouched += file->changed ? 0 : bytes.len;
		source_decode(&file->source, buf_span(&bytes));
		if (!scan_file(out, i, names) && untouched > keep)
			source_release(&file->source);
	}
	out->whole = out->read == out->files.len && untouched <= keep;
	return 0;
}
