#include "agent/brief/abridge.h"

#include "agent/change/source.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/regex.h"
#include "util/text.h"

#define PASSAGE_BYTES 800
#define GAP_BYTES 40 /* about what it takes to say that lines were left out */
#define TITLE_BYTES 48
#define TERM_LETTERS 4
#define STEM_LETTERS 6
#define RULE_WORDS "(?i)\\b(?:must|never|always|shall|do not|don't|invariant|important|required?|only)\\b"
#define TEST_WORDS "(?i)\\b(?:test|review|bug)"

/* A heading, a paragraph, an item of a list or a block of code. */
struct passage {
	struct stretch lines;
	size_t bytes;
	size_t heading; /* the passage that it stands under, plus one */
	bool is_heading, is_kept;
	double weight;
};

struct passages {
	struct passage *items;
	size_t len;
};

static bool opens_item(struct span text)
{
	size_t digits = 0;

	while (digits < text.len && isdigit((unsigned char)text.data[digits]))
		digits++;
	return digits ? span_starts(span_skip(text, digits), ". ")
		      : span_starts(text, "- ") || span_starts(text, "* ") || span_starts(text, "|");
}

static void split(struct passages *out, const struct rule_lines *lines)
{
	struct passage *last = NULL;
	bool in_fence = false, is_open = false;
	size_t heading = 0;

	for (size_t i = 0; i < lines->len; i++) {
		const struct rule_line *line = &lines->items[i];
		struct span text = span_of(line->text), trimmed = span_trim(text);
		bool is_other_file = !last || !line->path || line->path != line[-1].path;

		in_fence &= !is_other_file;
		bool is_heading = !in_fence && span_starts(text, "#");

		if (is_other_file && !line->path)
			heading = 0;
		if (is_other_file || last->bytes > PASSAGE_BYTES ||
		    (!in_fence && trimmed.len && (!is_open || is_heading || opens_item(text)))) {
			last = PUSH(out);
			*last = (struct passage){
				{i, i}, 0, is_heading ? 0 : heading, is_heading, !line->path};
			heading = is_heading ? out->len : heading;
		}
		last->lines.end++;
		last->bytes += text.len + 1;
		in_fence ^= span_starts(trimmed, "```") || span_starts(trimmed, "~~~");
		is_open = trimmed.len && !is_heading;
	}
}

/* Spells text as its terms, each with a space after it: "parseHeaders" gives "parse header ". */
static void add_terms(struct buf *out, struct span text)
{
	for (size_t at = 0, end; at < text.len; at = end) {
		for (end = at + 1; isalpha((unsigned char)text.data[at]) && end < text.len; end++)
			if (!islower((unsigned char)text.data[end]) &&
			    !(isupper((unsigned char)text.data[end]) &&
			      isupper((unsigned char)text.data[end - 1])))
				break;
		if (end - at < TERM_LETTERS)
			continue;
		size_t letters =
			MIN(end - at - (end - at > TERM_LETTERS && text.data[end - 1] == 's'), STEM_LETTERS);

		for (size_t i = 0; i < letters; i++)
			buf_putc(out, (char)tolower((unsigned char)text.data[at + i]));
		buf_putc(out, ' ');
	}
}

static void add_text(struct buf *out, const struct rule_lines *lines, const struct passage *passage)
{
	for (size_t i = passage->lines.start; i < passage->lines.end; i++)
		buf_printf(out, "%s\n", lines->items[i].text);
}

/* Sums the rarity of the change's terms in a text. With `count`, it first counts the text as their holder. */
static double shared_terms(struct lookup *holders, struct span text, bool count)
{
	AUTO_BUF spelled = {0};
	AUTO_LOOKUP seen = {0};
	double sum = 0;

	add_terms(&spelled, text);
	for (struct span rest = buf_span(&spelled), term; span_next(&rest, ' ', &term);) {
		size_t *holder = lookup_find(holders, term);

		if (!holder || (*lookup_add(&seen, term, 0))++)
			continue;
		*holder += count;
		sum += 1 / (double)MAX(*holder, 1);
	}
	return sum;
}

static void spell_change(struct buf *out, const struct change *change, size_t part)
{
	EACH(file, &change->files) {
		if (!change_part_has(file, part))
			continue;
		add_terms(out, span_of(file->path));
		add_terms(out, buf_span(&file->text));
	}
}

/* What shares rare words with the change comes first, then orders, then what is said about tests. */
static void weigh(struct passages *passages, const struct rule_lines *lines, struct span terms)
{
	AUTO_REGEX *rule = regex_of(RULE_WORDS);
	AUTO_REGEX *testing = regex_of(TEST_WORDS);
	AUTO_LOOKUP holders = {0};

	for (struct span term; span_next(&terms, ' ', &term);)
		lookup_add(&holders, term, 0);
	for (int counting = 1; counting >= 0; counting--) {
		EACH(passage, passages) {
			const char *path = lines->items[passage->lines.start].path;
			AUTO_BUF text = {0};

			if (passage->heading && !counting)
				add_text(&text, lines, &passages->items[passage->heading - 1]);
			add_text(&text, lines, passage);
			double weight = 0.05 + shared_terms(&holders, buf_span(&text), counting);

			weight += regex_matches(rule, buf_span(&text)) ? 0.5 : 0;
			weight += regex_matches(testing, buf_span(&text)) ? 0.2 : 0;
			/* The rules of a folder were written for the very files that changed. */
			weight += path && strchr(path, '/') && !strcasecmp(path_name(path), "AGENTS.md") ? 0.5
													 : 0;
			passage->weight = weight / sqrt((double)(passage->bytes + GAP_BYTES));
		}
	}
}

static int heaviest_first(const void *a, const void *b)
{
	const struct passage *x = *(struct passage *const *)a, *y = *(struct passage *const *)b;

	if (x->weight != y->weight)
		return x->weight > y->weight ? -1 : 1;
	return x < y ? -1 : 1;
}

static void choose(struct passages *passages, size_t room)
{
	AUTO_FREE struct passage **ranked = xalloc(passages->len, sizeof(*ranked));

	for (size_t i = 0; i < passages->len; i++)
		ranked[i] = &passages->items[i];
	qsort(ranked, passages->len, sizeof(*ranked), heaviest_first);
	for (size_t i = 0; i < passages->len; i++) {
		struct passage *passage = ranked[i];
		struct passage *heading = passage->heading ? &passages->items[passage->heading - 1] : passage;
		size_t cost = passage->bytes + GAP_BYTES;

		cost += heading != passage && !heading->is_kept ? heading->bytes + GAP_BYTES : 0;
		if (passage->is_kept || passage->is_heading || cost > room)
			continue;
		room -= cost;
		passage->is_kept = heading->is_kept = true;
	}
}

/* Tells of the run of passages from `first` on that are left out, and returns the one after it. */
static const struct passage *print_gap(struct buf *out, const struct rule_lines *lines,
				       const struct passage *first, const struct passage *end,
				       size_t *title_room)
{
	const struct rule_line *start = &lines->items[first->lines.start];
	const struct passage *at = first;
	AUTO_BUF titles = {0};

	for (; at < end && !at->is_kept && lines->items[at->lines.start].path == start->path; at++) {
		const char *text = lines->items[at->lines.start].text;
		struct span title = text_head(span_of(text + strspn(text, "# ")), TITLE_BYTES);

		if (!at->is_heading || title.len + 2 > *title_room)
			continue;
		buf_printf(&titles, "%s%.*s", titles.len ? "; " : ": ", SPAN_ARGS(title));
		*title_room -= title.len + 2;
	}
	buf_puts(out, "[left out: ");
	source_print_path(out, start->path);
	buf_printf(out, " %zu-%zu%s]\n", start->number, lines->items[at[-1].lines.end - 1].number,
		   buf_text(&titles));
	return at;
}

bool abridge(struct buf *out, const struct rule_lines *lines, const struct change *change, size_t part,
	     size_t room)
{
	AUTO(array_release) struct passages passages = {0};
	AUTO_BUF terms = {0};
	size_t bytes = 0, title_room = room / 6;

	split(&passages, lines);
	EACH(passage, &passages)
		bytes += passage->bytes;
	/* To leave a little out would save less than it risks. */
	if (bytes <= room + room / 3) {
		EACH(passage, &passages)
			add_text(out, lines, passage);
		return false;
	}
	spell_change(&terms, change, part);
	weigh(&passages, lines, buf_span(&terms));
	choose(&passages, room - title_room);
	buf_puts(
		out,
		"It is long, so this is what bears most on the change. The rest holds too: if a doubt turns on "
		"lines that are left out, `read` them with tree \"base\".\n");
	for (const struct passage *at = passages.items, *end = at + passages.len; at < end;) {
		if (at->is_kept)
			add_text(out, lines, at++);
		else
			at = print_gap(out, lines, at, end, &title_room);
	}
	return true;
}
