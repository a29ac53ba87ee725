#include "agent/brief/mentions.h"

#include "agent/change/names.h"

#define NAME_LIMIT 600
#define LINE_SAMPLE KIB
/* How many mentions of a name are kept from one file, from files with no tie, and in all. */
#define MENTIONS_PER_FILE 6
#define UNTIED_MENTIONS 24
#define MENTION_LIMIT 96
/* After this many uses, a name is too common for every line to be tried as its definition. */
#define USE_LIMIT 200

void mentions_release(struct mentions *found)
{
	EACH(name, &found->names)
		free(name->mentions.items);
	free(found->names.items);
	lookup_release(&found->places);
	neighbours_release(&found->files);
	*found = (struct mentions){0};
}

/* By role, so that the limit falls on the least telling. */
static void choose_names(struct mentions *found)
{
	for (enum name_role role = 0; role < NAME_ROLE_COUNT; role++)
		EACH(file, &found->files.anchors)
			EACH(name, &(*file)->names)
				if (name->role == role && found->names.len < NAME_LIMIT &&
				    *lookup_add(&found->places, span_of(name->text), found->names.len) ==
					    found->names.len)
					*PUSH(&found->names) = (struct searched_name){name, *file};
}

/* One line of the file being searched that holds a name. */
struct hit {
	struct searched_name *name;
	struct span text, word;
	size_t line;
};

struct hits {
	struct hit *items;
	size_t len;
};

static void find_hits(struct hits *out, const struct mentions *found, struct neighbour *file)
{
	bool in_docstring = false, in_import = false;
	size_t number = 0;

	for (struct span rest = buf_span(&file->source.plain), line; span_next(&rest, '\n', &line);
	     number++) {
		if (outline_is_prose(line, &in_docstring))
			continue;
		line = span_head(line, LINE_SAMPLE);
		if (in_import || outline_is_import(line)) {
			in_import = in_import ? span_ends(line, ",")
					      : span_ends(line, " {") || span_ends(line, " (");
			file->imports_change |= neighbours_are_imported_by(&found->files, line);
			continue;
		}
		for (struct span words = line, word; outline_next_name(&words, &word);) {
			const size_t *place = lookup_find(&found->places, word);

			if (place)
				*PUSH(out) = (struct hit){&found->names.items[*place], line, word, number};
		}
	}
}

static enum tie tie_of(const struct neighbour *file, const struct searched_name *name)
{
	const struct changed_name *given = name->given;

	if (file->changed == name->origin)
		return TIE_SAME;
	if (given->owner && span_has(buf_span(&file->source.plain), span_of(given->owner)))
		return TIE_OWNER;
	if (given->role == NAME_CHANGED ? file->imports_change : file->is_imported)
		return TIE_IMPORT;
	return file->distance <= 1 ? TIE_FOLDER : TIE_NONE;
}

/* The patterns are slow, so the lines that cannot pass them are known first by what is around the name. */
static bool is_definition(const struct hit *hit, struct span file, enum tie tie)
{
	struct span before = span_head(hit->text, (size_t)(hit->word.data - hit->text.data));
	struct span after = span_skip(hit->text, before.len + hit->word.len);

	if (isspace((unsigned char)*hit->text.data) &&
	    ((names_member_follows(before) && !span_has(after, span_of("="))) ||
	     (span_ends(after, ");") && !span_has(after, span_of("="))) ||
	     (hit->name->uses > USE_LIMIT && tie < TIE_IMPORT)))
		return false;
	return span_equal(outline_read_first(span_skip(file, (size_t)(hit->text.data - file.data))).name,
			  hit->word);
}

static bool has_room_for(const struct searched_name *name, const struct mention *mention)
{
	size_t here = 0, alike = 0;

	EACH(earlier, &name->mentions) {
		if (earlier->file == mention->file && earlier->line == mention->line)
			return false;
		alike += earlier->defines == mention->defines;
		here += earlier->file == mention->file && earlier->defines == mention->defines;
	}
	return here < (mention->tie == TIE_SAME ? UNTIED_MENTIONS : MENTIONS_PER_FILE) &&
	       alike < (mention->tie >= TIE_IMPORT ? MENTION_LIMIT : UNTIED_MENTIONS);
}

/* Returns whether the mention was kept. */
static bool note_hit(const struct mentions *found, size_t index, const struct hit *hit)
{
	const struct neighbour *file = &found->files.items[index];
	struct searched_name *name = hit->name;
	struct span before = span_head(hit->text, (size_t)(hit->word.data - hit->text.data));
	struct span after = span_skip(hit->text, before.len + hit->word.len);
	bool shown = neighbour_shows(file, hit->line);

	if (name->last_file != index + 1) {
		name->last_file = index + 1;
		name->last_tie = tie_of(file, name);
		name->files++;
	}
	struct mention mention = {
		.file = index,
		.line = hit->line,
		.tie = name->last_tie,
		.defines = is_definition(hit, buf_span(&file->source.plain), name->last_tie),
		.is_call = span_starts(after, "("),
		.is_member = names_member_follows(before),
		.is_indented = isspace((unsigned char)*hit->text.data),
		.is_shown = shown,
	};

	name->definitions += mention.defines;
	name->uses += !mention.defines && !shown;
	/* Of its own member that the change reads, the lines that set it say what it may hold. */
	bool is_telling = name->given->role == NAME_CHANGED ||
			  (name->given->role == NAME_READ && mention.is_member && !mention.is_call) ||
			  (name->given->role == NAME_OWN && mention.tie == TIE_SAME &&
			   names_sets_member(before, after));

	if ((!mention.defines && (shown || !is_telling)) || !has_room_for(name, &mention))
		return false;
	*PUSH(&name->mentions) = mention;
	return true;
}

static bool search_file(struct mentions *found, size_t index)
{
	AUTO(array_release) struct hits hits = {0};
	bool kept = false;

	find_hits(&hits, found, &found->files.items[index]);
	EACH(hit, &hits)
		kept |= note_hit(found, index, hit);
	return kept;
}

int mentions_find(struct mentions *out, struct repo *repo, const struct oid *tree,
		  const struct change *change, size_t part, size_t keep, struct error *err)
{
	size_t untouched = 0;

	if (neighbours_list(&out->files, repo, tree, change, part, err) < 0)
		return -1;
	choose_names(out);
	for (size_t i = 0; i < MIN(out->files.len, MENTIONS_FILES) && out->bytes < MENTIONS_BYTES; i++) {
		struct neighbour *file = &out->files.items[i];
		size_t size = neighbour_read(file, repo);

		out->read += size > 0;
		out->bytes += size;
		untouched += file->changed ? 0 : file->source.plain.len;
		if (!search_file(out, i) && !file->changed && untouched > keep)
			source_release(&file->source);
	}
	out->whole = out->read == out->files.len && untouched <= keep;
	return 0;
}
