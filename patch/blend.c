#include "patch/blend.h"

#include "util/diff.h"

static size_t indentation(struct span line)
{
	size_t len = 0;

	while (len < line.len && (line.data[len] == ' ' || line.data[len] == '\t'))
		len++;
	return len;
}

static bool is_blank(struct span line)
{
	return !span_trim(line).len;
}

/* Whether all the lines that are not blank are equally indented, as a list of imports is. */
static bool is_flat(struct span lines, size_t depth)
{
	for (struct span line; span_next_line(&lines, &line);)
		if (!is_blank(line) && indentation(line) != depth)
			return false;
	return true;
}

static bool has_lines(struct span all, struct span some)
{
	for (struct span line; all.len >= some.len && all.len; span_next(&all, '\n', &line))
		if (span_equal(span_head(all, some.len), some))
			return true;
	return false;
}

/* What one side has added to a file. */
struct additions {
	struct lines base;
	struct differences differences;
};

static void additions_release(struct additions *additions)
{
	array_release(&additions->base);
	array_release(&additions->differences);
}

static bool are_in_one_block(const struct lines *base, size_t a, size_t b, size_t depth)
{
	for (size_t i = MIN(a, b); i < MAX(a, b); i++)
		if (!is_blank(base->items[i]) && indentation(base->items[i]) < depth)
			return false;
	return true;
}

static bool is_added_in_block(const struct additions *additions, struct span lines, size_t at, size_t depth)
{
	EACH(difference, &additions->differences)
		if (has_lines(difference->added, lines) && !has_lines(difference->removed, lines) &&
		    are_in_one_block(&additions->base, at, difference->old_line, depth))
			return true;
	return false;
}

/* Appends what is left of an insertion without what the other side adds to the same block. */
static void add_insertion(struct buf *out, const struct difference *insertion, const struct additions *other)
{
	struct span added = insertion->added;
	AUTO_LINES lines = {0};
	AUTO_BUF left = {0};
	size_t depth = SIZE_MAX;

	lines_split(&lines, added);
	EACH(line, &lines)
		depth = is_blank(*line) ? depth : MIN(depth, indentation(*line));
	if (is_added_in_block(other, added, insertion->old_line, depth))
		return;
	bool flat = is_flat(added, depth);

	EACH(line, &lines)
		if (!flat || is_blank(*line) || !is_added_in_block(other, *line, insertion->old_line, depth))
			buf_add(&left, *line);
	if (left.len == added.len || !is_blank(buf_span(&left)))
		buf_add(out, buf_span(&left));
}

static void drop_doubles(struct buf *out, struct span base, struct span own, struct span other)
{
	AUTO(additions_release) struct additions others = {0};
	AUTO_DIFFERENCES differences = {0};
	size_t copied = 0;

	lines_split(&others.base, base);
	diff_lines(&others.differences, base, other);
	diff_lines(&differences, base, own);
	EACH(difference, &differences) {
		if (difference->old_count)
			continue;
		size_t start = (size_t)(difference->added.data - own.data);

		buf_add(out, span_skip(span_head(own, start), copied));
		add_insertion(out, difference, &others);
		copied = start + difference->added.len;
	}
	buf_add(out, span_skip(own, copied));
}

static bool is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte > 0x7f;
}

static void split_words(struct lines *out, struct span text)
{
	while (text.len) {
		size_t len = indentation(text);

		if (!len)
			while (len < text.len && is_in_word(text.data[len]))
				len++;
		*PUSH(out) = span_head(text, MAX(len, 1));
		text = span_skip(text, MAX(len, 1));
	}
}

/*
 * One side's differences from base, counted in lines or in words, and what it makes of the stretch in hand.
 */
struct version {
	struct differences differences;
	size_t next, copied;
	bool differs;
	struct buf text;
};

struct blending {
	struct lines base;
	struct version sides[2];
	size_t start, end; /* of the stretch in hand */
};

static void blending_release(struct blending *blending)
{
	array_release(&blending->base);
	for (size_t i = 0; i < COUNT(blending->sides); i++) {
		array_release(&blending->sides[i].differences);
		buf_release(&blending->sides[i].text);
	}
}

static const struct difference *next_of(const struct version *side)
{
	return side->next < side->differences.len ? &side->differences.items[side->next] : NULL;
}

/* The side whose next difference comes first, or NULL. An insertion comes before a change to its line. */
static struct version *earliest(struct blending *blending)
{
	const struct difference *a = next_of(&blending->sides[0]), *b = next_of(&blending->sides[1]);

	if (!a || !b)
		return a ? &blending->sides[0] : b ? &blending->sides[1] : NULL;
	return &blending->sides[b->old_line < a->old_line ||
				(b->old_line == a->old_line && b->old_count < a->old_count)];
}

static void copy_base(struct version *side, const struct lines *base, size_t until)
{
	buf_add(&side->text, lines_range(base, side->copied, until - side->copied));
	side->copied = until;
}

static bool collides(const struct blending *blending, const struct difference *difference)
{
	return difference->old_line < blending->end ||
	       (difference->old_line == blending->start && !difference->old_count);
}

/* Moves on to the next stretch of differences that collide with each other. False if there is none. */
static bool take_stretch(struct blending *blending)
{
	struct version *side = earliest(blending);

	if (!side)
		return false;
	blending->start = blending->end = next_of(side)->old_line;
	for (size_t i = 0; i < COUNT(blending->sides); i++) {
		buf_set_len(&blending->sides[i].text, 0);
		blending->sides[i].copied = blending->start;
		blending->sides[i].differs = false;
	}
	do {
		const struct difference *difference = &side->differences.items[side->next++];

		copy_base(side, &blending->base, difference->old_line);
		buf_add(&side->text, difference->added);
		side->copied += difference->old_count;
		side->differs = true;
		blending->end = MAX(blending->end, side->copied);
		side = earliest(blending);
	} while (side && collides(blending, next_of(side)));
	for (size_t i = 0; i < COUNT(blending->sides); i++)
		copy_base(&blending->sides[i], &blending->base, blending->end);
	return true;
}

static bool blend(struct buf *out, struct span base, struct span ours, struct span theirs, bool by_words)
{
	void (*split)(struct lines *, struct span) = by_words ? split_words : lines_split;
	AUTO(blending_release) struct blending blending = {0};
	const struct version *sides = blending.sides;
	size_t copied = 0;

	split(&blending.base, base);
	for (size_t i = 0; i < COUNT(blending.sides); i++) {
		AUTO_LINES own = {0};

		split(&own, i ? theirs : ours);
		diff_split_lines(&blending.sides[i].differences, &blending.base, &own);
	}
	for (; take_stretch(&blending); copied = blending.end) {
		struct span old = lines_range(&blending.base, blending.start, blending.end - blending.start);
		struct span first = buf_span(&sides[0].text), second = buf_span(&sides[1].text);

		buf_add(out, lines_range(&blending.base, copied, blending.start - copied));
		if (!sides[0].differs || !sides[1].differs || span_equal(first, second)) {
			buf_add(out, sides[0].differs ? first : second);
		} else if (!by_words && !old.len) {
			buf_add(out, first);
			buf_add(out, second);
		} else if (by_words || !blend(out, old, first, second, true)) {
			return false;
		}
	}
	buf_add(out, lines_range(&blending.base, copied, blending.base.len - copied));
	return true;
}

bool blend_lines(struct buf *out, struct span base, struct span ours, struct span theirs)
{
	AUTO_BUF own = {0};
	AUTO_BUF other = {0};

	/* Such a file is binary, or in an encoding whose characters a split would tear apart. */
	if (span_has(base, (struct span){"", 1}))
		return false;
	drop_doubles(&other, base, theirs, ours);
	drop_doubles(&own, base, ours, buf_span(&other));
	return blend(out, base, buf_span(&own), buf_span(&other), false);
}
