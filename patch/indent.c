/*
 * The lines that a hunk quotes show how its indentation maps to the file's. Added lines go through the same
 * mapping, unless they fit the file as they were typed and would not fit it afterwards.
 */
#include "patch/indent.h"

#include "util/lookup.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define CONTRADICTED SIZE_MAX

/* A quoted line that is not blank: its indentation in the patch, and in the file. */
struct sample {
	struct span typed, real;
};

struct samples {
	struct sample *items;
	size_t len;
};

/* What some samples say. */
struct mapping {
	const struct sample *samples;
	struct lookup by_typed; /* the place of a sample, or CONTRADICTED */
	bool is_exact;		/* no sample differs from the file */
	bool is_uniform;	/* each loses `cut` and gains `gained`, one of which is empty */
	struct span cut, gained;
	char typed_blank, real_blank; /* what each side indents with, or NUL if it shows nothing */
};

/* Removed and added lines with no kept line between them. */
struct block {
	size_t start, removed;	      /* in the file */
	size_t first_sample, samples; /* of the removed lines */
	struct span added;
};

struct blocks {
	struct block *items;
	size_t len;
};

static void mapping_release(struct mapping *mapping)
{
	lookup_release(&mapping->by_typed);
}

struct span indent_of(struct span line)
{
	span_eat(&line, BOM);
	struct span rest = line;

	while (span_eat(&rest, " ") || span_eat(&rest, "\t") || span_eat(&rest, NO_BREAK_SPACE))
		continue;
	return span_head(line, line.len - rest.len);
}

static bool is_blank(struct span line)
{
	return !span_trim(line).len;
}

static bool has_prefix(struct span text, struct span prefix)
{
	return span_equal(span_head(text, prefix.len), prefix);
}

static void mapping_make(struct mapping *out, const struct sample *samples, size_t count)
{
	*out = (struct mapping){.samples = samples, .is_exact = true, .is_uniform = true};
	for (size_t i = 0; i < count; i++) {
		struct span typed = samples[i].typed, real = samples[i].real;
		size_t *known = lookup_add(&out->by_typed, typed, i), shared = MIN(typed.len, real.len);

		if (*known != CONTRADICTED && !span_equal(samples[*known].real, real))
			*known = CONTRADICTED;
		if (!i) {
			out->cut = span_head(typed, typed.len - shared);
			out->gained = span_head(real, real.len - shared);
		}
		out->is_exact &= span_equal(typed, real);
		out->is_uniform &=
			has_prefix(typed, out->cut) && has_prefix(real, out->gained) &&
			span_equal(span_skip(typed, out->cut.len), span_skip(real, out->gained.len));
		if (typed.len)
			out->typed_blank = *typed.data;
		if (real.len)
			out->real_blank = *real.data;
	}
}

/* Appends what the samples with just this indentation have in the file, if they agree. */
static bool look_up(struct buf *out, const struct mapping *mapping, struct span typed)
{
	const size_t *known = lookup_find(&mapping->by_typed, typed);

	if (!known || *known == CONTRADICTED)
		return false;
	buf_add(out, mapping->samples[*known].real);
	return true;
}

/* Appends the file's indentation for `typed`. `near` is made from the samples nearest to the line. */
static bool translate(struct buf *out, const struct mapping *whole, const struct mapping *near,
		      struct span typed)
{
	bool is_in_files_blanks = typed.len && *typed.data == whole->real_blank;

	if (near->is_exact && near->real_blank) {
		buf_add(out, typed);
		return true;
	}
	if (look_up(out, near, typed) || look_up(out, whole, typed))
		return true;
	if (whole->is_uniform) {
		if (!has_prefix(typed, whole->cut) ||
		    (typed.len && whole->gained.len && *typed.data != *whole->gained.data))
			return false;
		buf_add(out, whole->gained);
		buf_add(out, span_skip(typed, whole->cut.len));
		return true;
	}
	bool other_blanks = whole->typed_blank && whole->typed_blank != whole->real_blank;

	buf_add(out, typed);
	return near->is_exact || (other_blanks && (!typed.len || is_in_files_blanks));
}

/* The samples of the lines that a block removes, or else of the lines on each side of it. */
static void map_near(struct mapping *out, const struct block *block, const struct samples *samples)
{
	size_t first = block->first_sample, end = first + block->samples;

	if (!block->samples) {
		first -= first > 0;
		end += end < samples->len;
	}
	mapping_make(out, samples->items + first, end - first);
}

static bool shift_block(struct buf *out, const struct block *block, const struct samples *samples,
			const struct mapping *whole)
{
	AUTO(mapping_release) struct mapping near = {0};

	map_near(&near, block, samples);
	for (struct span rest = block->added, line; span_next(&rest, '\n', &line);) {
		struct span typed = is_blank(line) ? span_of("") : indent_of(line);

		if (span_eat(&line, BOM))
			buf_puts(out, BOM);
		if (!is_blank(line) && !translate(out, whole, &near, typed))
			return false;
		buf_add(out, span_skip(line, typed.len));
		buf_putc(out, '\n');
	}
	return true;
}

/* The first line that is not blank. */
static struct span first_line(struct span text)
{
	for (struct span line; span_next(&text, '\n', &line);)
		if (!is_blank(line))
			return line;
	return span_of("");
}

static bool changes_nothing(struct span added, const struct block *block, const struct lines *file)
{
	struct span line;

	for (size_t i = 0; i < block->removed; i++)
		if (!span_next(&added, '\n', &line) ||
		    !span_equal(line, line_text(file->items[block->start + i])))
			return false;
	return !added.len;
}

/* Whether `added` starts at a depth that suits the block's place in the file. */
static bool fits(struct span added, const struct block *block, const struct lines *file)
{
	struct span indent = indent_of(first_line(added)), above = {0}, below = {0};

	for (size_t i = block->start; i < file->len && is_blank(below); i++)
		below = file->items[i];
	if (block->samples)
		return span_equal(indent, indent_of(below)) && !changes_nothing(added, block, file);
	for (size_t i = block->start; i > 0 && is_blank(above); i--)
		above = span_trim_end(file->items[i - 1]);
	if (!is_blank(below) && span_equal(indent, indent_of(below)))
		return true;
	if (!above.len || (!is_blank(below) && indent_of(below).len > indent_of(above).len))
		return false;
	if (strchr(":{([", above.data[above.len - 1]))
		return indent.len > indent_of(above).len && has_prefix(indent, indent_of(above));
	return span_equal(indent, indent_of(above));
}

static void survey(struct samples *samples, struct blocks *blocks, struct span added,
		   const struct place *place, const struct lines *file)
{
	struct block *block = NULL;
	size_t at = place->start;

	EACH(line, place->hunk) {
		struct span text;

		if (line->kind == LINE_ANCHOR || line->kind == LINE_KEEP) {
			block = NULL;
		} else if (!block) {
			block = PUSH(blocks);
			*block = (struct block){
				.start = at, .first_sample = samples->len, .added = {added.data, 0}};
		}
		if (line->kind == LINE_ADD && span_next(&added, '\n', &text))
			block->added.len += text.len + 1;
		if (line->kind == LINE_ANCHOR || line->kind == LINE_ADD || at == place->start + place->count)
			continue;
		if (!is_blank(line->text) && !is_blank(file->items[at]))
			*PUSH(samples) = (struct sample){indent_of(line->text), indent_of(file->items[at])};
		at++;
		if (block) {
			block->removed++;
			block->samples = samples->len - block->first_sample;
		}
	}
}

int indent_added(struct buf *added, const struct place *place, const struct lines *file, struct error *err)
{
	AUTO(array_release) struct samples samples = {0};
	AUTO(array_release) struct blocks blocks = {0};
	AUTO(mapping_release) struct mapping whole = {0};
	AUTO_BUF shifted = {0};
	bool can_shift = true, fits_shifted = true, fits_typed = true;

	survey(&samples, &blocks, buf_span(added), place, file);
	mapping_make(&whole, samples.items, samples.len);
	if (whole.is_exact)
		return 0;
	EACH(block, &blocks) {
		size_t start = shifted.len;
		bool was_shifted = shift_block(&shifted, block, &samples, &whole);

		can_shift &= was_shifted;
		if (is_blank(block->added))
			continue;
		fits_typed &= fits(block->added, block, file);
		fits_shifted &= was_shifted && fits(span_skip(buf_span(&shifted), start), block, file);
	}
	if (fits_typed && !fits_shifted)
		return 0;
	if (!can_shift)
		return error_set(
			err, ERROR_INPUT,
			"hunk %zu matches at line %zu only with other indentation, and how to indent its added "
			"lines is unclear; indent the hunk with the same tabs and spaces as the file",
			place->number, place->start + 1);
	buf_release(added);
	*added = TAKE(shifted);
	return 0;
}
