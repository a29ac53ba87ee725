/*
 * Each line is hashed once, into running sums from which any run's hash follows in constant time. Runs of
 * 1, 2, 4, ... lines are indexed by that hash. A pattern is looked up by its rarest run of the greatest
 * width that fits, which stays selective even in a file made of a few distinct lines.
 */
#include "patch/finder.h"

#include "util/lookup.h"
#include "util/text.h"

#define RADIX 0x9e3779b97f4a7c15
#define VOTES_PER_LINE 64
#define SHORTEST_RESEMBLANCE 3

/* The starts of all runs of one width, grouped by hash and ascending within a group. */
struct runs {
	uint32_t *starts, *groups;
	size_t group_count;
};

struct finder_level {
	uint64_t *sums;
	struct runs runs[32]; /* by the logarithm of their width */
};

struct group {
	const uint32_t *items;
	size_t len;
};

void finder_release(struct finder *finder)
{
	for (size_t i = 0; i < LIKENESSES; i++) {
		struct finder_level *level = finder->levels[i];

		if (!level)
			continue;
		for (size_t order = 0; order < COUNT(level->runs); order++) {
			free(level->runs[order].starts);
			free(level->runs[order].groups);
		}
		free(level->sums);
		free(level);
	}
	buf_release(&finder->scratch[0]);
	buf_release(&finder->scratch[1]);
}

/* Whether every byte is ASCII and none is NUL. */
static bool is_plain(struct span text)
{
	uint64_t seen = 0, word;

	if (text.len < sizeof(word)) {
		for (size_t i = 0; i < text.len; i++)
			seen |= (signed char)text.data[i] <= 0;
		return !seen;
	}
	for (size_t at = 0; at < text.len; at += sizeof(word)) {
		memcpy(&word, text.data + MIN(at, text.len - sizeof(word)), sizeof(word));
		seen |= word | (word - 0x0101010101010101);
	}
	return !(seen & 0x8080808080808080);
}

/* Rewrites valid UTF-8 in place. */
static void fold(struct buf *text)
{
	static const struct {
		const char *lead;
		unsigned char first, last;
		char plain;
	} folds[] = {
		{"\xe2\x80", 0x90, 0x95, '-'}, {"\xe2\x88", 0x92, 0x92, '-'}, {"\xe2\x80", 0x98, 0x9b, '\''},
		{"\xe2\x80", 0x9c, 0x9f, '"'}, {"\xe2\x80", 0x80, 0x8a, ' '}, {"\xe2\x80", 0xa8, 0xa9, ' '},
		{"\xe2\x80", 0xaf, 0xaf, ' '}, {"\xe2\x81", 0x9f, 0x9f, ' '}, {"\xe3\x80", 0x80, 0x80, ' '},
		{"\xe1\x9a", 0x80, 0x80, ' '}, {"\xc2", 0xa0, 0xa0, ' '},     {"\xc2", 0x85, 0x85, ' '},
	};
	size_t len = 0;

	for (const char *at = buf_text(text); *at; at++) {
		char byte = *at;

		for (size_t i = 0; i < COUNT(folds) && (byte & 0xc0) == 0xc0; i++) {
			if (byte != folds[i].lead[0] || !starts_with(at, folds[i].lead))
				continue;
			const char *last = at + strlen(folds[i].lead);

			if ((unsigned char)*last >= folds[i].first && (unsigned char)*last <= folds[i].last) {
				byte = folds[i].plain;
				at = last;
			}
		}
		text->data[len++] = byte;
	}
	buf_set_len(text, len);
}

static bool is_blank(char byte)
{
	return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* What is compared of a line. It may borrow from `scratch`. */
static struct span essence(struct span line, enum likeness likeness, struct buf *scratch)
{
	line = line_text(line);
	if (!is_plain(line)) {
		span_eat(&line, BOM);
		if (likeness == LIKE_EXACT)
			return line;
		buf_set_len(scratch, 0);
		text_repair(scratch, line);
		if (likeness == LIKE_FOLDED)
			fold(scratch);
		line = buf_span(scratch);
	}
	while (likeness >= LIKE_TRIMMED_END && line.len && is_blank(line.data[line.len - 1]))
		line.len--;
	while (likeness >= LIKE_TRIMMED && line.len && is_blank(*line.data))
		line = (struct span){line.data + 1, line.len - 1};
	return line;
}

static uint64_t *running_sums(struct finder *finder, const struct lines *lines, enum likeness likeness)
{
	uint64_t *sums = xalloc(lines->len + 1, sizeof(*sums));

	for (size_t i = 0; i < lines->len; i++)
		sums[i + 1] =
			sums[i] * RADIX + lookup_hash(essence(lines->items[i], likeness, finder->scratch));
	return sums;
}

/* A number of lines, with the power of RADIX that hashing so many takes. */
struct width {
	size_t lines;
	uint64_t power;
};

static struct width width_of(size_t lines)
{
	struct width width = {lines, 1};

	while (lines--)
		width.power *= RADIX;
	return width;
}

static uint64_t run_hash(const uint64_t *sums, size_t start, struct width width)
{
	return sums[start + width.lines] - sums[start] * width.power;
}

static size_t group_of(const struct runs *runs, uint64_t hash)
{
	return (size_t)((hash >> 32) * runs->group_count >> 32);
}

/* A counting sort. */
static void index_runs(struct runs *runs, const uint64_t *sums, size_t count, struct width width)
{
	runs->group_count = count / 4 + 1;
	runs->groups = xalloc(runs->group_count + 1, sizeof(*runs->groups));
	runs->starts = xalloc(count, sizeof(*runs->starts));
	for (size_t start = 0; start < count; start++)
		runs->groups[group_of(runs, run_hash(sums, start, width))]++;
	for (size_t i = 0; i < runs->group_count; i++)
		runs->groups[i + 1] += runs->groups[i];
	for (size_t start = count; start--;)
		runs->starts[--runs->groups[group_of(runs, run_hash(sums, start, width))]] = (uint32_t)start;
}

/* The runs that may have `hash`, from line `from` on. `width` is a power of two that fits the file. */
static struct group candidates(struct finder *finder, enum likeness likeness, struct width width,
			       uint64_t hash, size_t from)
{
	struct finder_level *level = finder->levels[likeness];

	if (!level) {
		level = finder->levels[likeness] = xalloc(1, sizeof(*level));
		level->sums = running_sums(finder, finder->lines, likeness);
	}
	struct runs *runs = &level->runs[__builtin_ctzl(width.lines)];

	if (!runs->starts)
		index_runs(runs, level->sums, finder->lines->len - width.lines + 1, width);
	size_t group = group_of(runs, hash), low = runs->groups[group], end = runs->groups[group + 1];

	for (size_t high = end; low < high;) {
		size_t middle = (low + high) / 2;

		if (runs->starts[middle] < from)
			low = middle + 1;
		else
			high = middle;
	}
	return (struct group){runs->starts + low, end - low};
}

static size_t agreement(struct finder *finder, const struct lines *pattern, enum likeness likeness, size_t at)
{
	size_t count = 0;

	while (count < pattern->len && at + count < finder->lines->len &&
	       span_equal(essence(pattern->items[count], likeness, &finder->scratch[0]),
			  essence(finder->lines->items[at + count], likeness, &finder->scratch[1])))
		count++;
	return count;
}

size_t finder_agreement(struct finder *finder, const struct lines *pattern, size_t at)
{
	return agreement(finder, pattern, LIKE_FOLDED, at);
}

struct matches finder_find(struct finder *finder, const struct lines *pattern, enum likeness likeness,
			   size_t from, size_t limit)
{
	struct matches found = {0};

	if (from + pattern->len > finder->lines->len)
		return found;
	AUTO_FREE uint64_t *sums = running_sums(finder, pattern, likeness);
	struct width whole = width_of(pattern->len);
	struct width part = width_of((size_t)1 << (63 - __builtin_clzl(pattern->len)));
	struct group rarest = {0};
	size_t offset = 0;

	for (size_t i = 0; i + part.lines <= whole.lines; i++) {
		struct group group = candidates(finder, likeness, part, run_hash(sums, i, part), from + i);

		if (!i || group.len < rarest.len) {
			rarest = group;
			offset = i;
		}
	}
	EACH(start, &rarest) {
		size_t at = *start - offset;

		if (found.len == MIN(limit, COUNT(found.items)) || at + whole.lines > finder->lines->len)
			break;
		if (run_hash(finder->levels[likeness]->sums, at, whole) == sums[whole.lines] &&
		    agreement(finder, pattern, likeness, at) == whole.lines)
			found.items[found.len++] = at;
	}
	return found;
}

struct matches finder_find_best(struct finder *finder, const struct lines *pattern, size_t from, size_t limit)
{
	/* The loosest matches include all others, so one of them, or none, settles it with a single index. */
	struct matches found = finder_find(finder, pattern, LIKE_FOLDED, from, 2);

	if (found.len < 2)
		return found;
	found.len = 0;
	for (enum likeness likeness = LIKE_EXACT; likeness < LIKENESSES && !found.len; likeness++)
		found = finder_find(finder, pattern, likeness, from, limit);
	return found;
}

/* How many bytes two lines share at their two ends. */
static size_t resemblance(struct span a, struct span b)
{
	size_t most = MIN(a.len, b.len), head = 0, tail = 0;

	while (head < most && a.data[head] == b.data[head])
		head++;
	while (head + tail < most && a.data[a.len - 1 - tail] == b.data[b.len - 1 - tail])
		tail++;
	return head + tail;
}

/* Each line of the pattern votes, by its length, for the starts that would put it on a copy of itself. */
static void vote_by_copies(struct finder *finder, const struct lines *pattern, size_t *votes)
{
	for (size_t i = 0; i < pattern->len; i++) {
		struct span text = essence(pattern->items[i], LIKE_FOLDED, finder->scratch);
		uint64_t hash = lookup_hash(text);
		struct width one = width_of(1);
		struct group group = candidates(finder, LIKE_FOLDED, one, hash, 0);

		group.len = MIN(group.len, VOTES_PER_LINE);
		EACH(line, &group)
			if (run_hash(finder->levels[LIKE_FOLDED]->sums, *line, one) == hash)
				votes[*line - MIN(*line, i)] += text.len;
	}
}

/* The longest line also votes for lines that resemble it, in case no line has a copy. */
static void vote_by_resemblance(struct finder *finder, const struct lines *pattern, size_t *votes)
{
	size_t longest = 0;

	for (size_t i = 0; i < pattern->len; i++)
		if (pattern->items[i].len > pattern->items[longest].len)
			longest = i;
	struct span wanted = essence(pattern->items[longest], LIKE_FOLDED, &finder->scratch[0]);

	for (size_t line = longest; line < finder->lines->len; line++) {
		size_t shared = resemblance(
			wanted, essence(finder->lines->items[line], LIKE_FOLDED, &finder->scratch[1]));

		if (shared >= SHORTEST_RESEMBLANCE)
			votes[line - longest] += shared;
	}
}

bool finder_nearest(struct finder *finder, const struct lines *pattern, size_t *at)
{
	AUTO_FREE size_t *votes = xalloc(finder->lines->len, sizeof(*votes));

	*at = 0;
	if (!finder->lines->len)
		return false;
	vote_by_copies(finder, pattern, votes);
	vote_by_resemblance(finder, pattern, votes);
	for (size_t line = 0; line < finder->lines->len; line++)
		if (votes[line] > votes[*at])
			*at = line;
	return votes[*at] > 0;
}
