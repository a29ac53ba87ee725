#include "patch/unmask.h"

#include "util/redact.h"
#include "util/text.h"

void unmasker_release(struct unmasker *unmasker)
{
	buf_release(&unmasker->restored);
	buf_release(&unmasker->repaired);
	lookup_release(&unmasker->words);
	array_release(&unmasker->spellings);
}

/* Text that merely looks like a tag may be added if the file has it already. */
static int refuse_unknown_tags(const struct operation *operation, struct span original, struct error *err)
{
	AUTO_LOOKUP literal = {0};

	for (struct span tag; secret_next_tag(&original, &tag);)
		lookup_add(&literal, tag, 0);
	EACH(hunk, &operation->hunks)
		EACH(line, hunk)
			for (struct span rest = line->text, tag;
			     line->kind == LINE_ADD && secret_next_tag(&rest, &tag);)
				if (!lookup_find(&literal, tag))
					return error_set(
						err, ERROR_INPUT,
						"hunk %td adds %.*s, which stands for no secret in this file; leave it out",
						hunk - operation->hunks.items + 1, SPAN_ARGS(tag));
	return 0;
}

int unmask_secrets(struct unmasker *unmasker, struct operation *operation, struct error *err)
{
	AUTO_BUF tagged = {0};
	struct span mark = span_of(REDACTED_MARK);

	EACH(hunk, &operation->hunks)
		EACH(line, hunk)
			if (span_has(line->typed, mark)) {
				buf_add(&tagged, line->typed);
				buf_putc(&tagged, '\n');
			}
	if (!tagged.len)
		return 0;
	redact_restore(&unmasker->restored, buf_span(&tagged), unmasker->original);
	struct span rest = buf_span(&unmasker->restored);

	EACH(hunk, &operation->hunks)
		EACH(line, hunk)
			if (span_has(line->typed, mark))
				span_next(&rest, '\n', &line->text);
	return refuse_unknown_tags(operation, unmasker->original, err);
}

/* Repair turns each byte of a word into bytes of a word, so a text and its repair have the same words. */
static bool in_word(char byte)
{
	return (signed char)byte <= 0 || isalnum((unsigned char)byte);
}

/* Takes a word, or else all up to the next word. */
static bool next_piece(struct span *rest, struct span *piece)
{
	size_t len = 0;

	while (len < rest->len && in_word(rest->data[len]) == in_word(rest->data[0]))
		len++;
	*piece = span_head(*rest, len);
	*rest = span_skip(*rest, len);
	return len > 0;
}

static bool is_masked(struct span text)
{
	return span_has(text, span_of(REPLACEMENT));
}

/* Learns how the file spells each word that shows a U+FFFD. One spelt in two ways gets an empty spelling. */
static void survey(struct unmasker *unmasker)
{
	unmasker->surveyed = true;
	text_repair(&unmasker->repaired, unmasker->original);
	unmasker->damaged = unmasker->repaired.len != unmasker->original.len;
	struct span real = unmasker->original, shown = buf_span(&unmasker->repaired);

	for (struct span spelling, word; next_piece(&real, &spelling) && next_piece(&shown, &word);) {
		if (!is_masked(word))
			continue;
		size_t known = *lookup_add(&unmasker->words, word, unmasker->spellings.len);

		if (known == unmasker->spellings.len)
			*PUSH(&unmasker->spellings) = spelling;
		else if (!span_equal(unmasker->spellings.items[known], spelling))
			unmasker->spellings.items[known].len = 0;
	}
}

/* Lists what each U+FFFD in the shown form of `real` stands for. */
static void list_hidden(struct lines *out, struct span real)
{
	AUTO_BUF repaired = {0};

	text_repair(&repaired, real);
	for (struct span shown = buf_span(&repaired); shown.len;) {
		size_t len = span_starts(real, REPLACEMENT) ? strlen(REPLACEMENT) : 1;

		if (span_eat(&shown, REPLACEMENT))
			*PUSH(out) = span_head(real, len);
		else
			shown = span_skip(shown, 1);
		real = span_skip(real, len);
	}
}

static void list_removed(struct lines *out, const struct place *place, const struct lines *file)
{
	size_t at = place->start;

	EACH(line, place->hunk) {
		if (line->kind == LINE_REMOVE)
			list_hidden(out, file->items[at]);
		at += line->kind == LINE_REMOVE || line->kind == LINE_KEEP;
	}
}

/*
 * A word takes the file's spelling, if it has just one. Otherwise, if the hunk adds as many U+FFFD as it
 * removes, they pair off in order. Anything else would be a guess.
 */
static int respell(struct buf *out, const struct unmasker *unmasker, struct span added,
		   const struct lines *removed, struct error *err)
{
	AUTO_LINES masks = {0};
	size_t next = 0;

	list_hidden(&masks, added);
	for (struct span word; next_piece(&added, &word);) {
		const size_t *known = lookup_find(&unmasker->words, word);
		struct span spelling = known ? unmasker->spellings.items[*known] : span_of("");
		const char *copied = word.data, *end = word.data + word.len;

		for (; next < masks.len && masks.items[next].data < end; next++) {
			if (spelling.len || masks.items[next].len == 1)
				continue;
			if (masks.len != removed->len)
				return error_set(
					err, ERROR_INPUT,
					"adds U+FFFD to a file that is not UTF-8, and which byte it stands for is unclear; "
					"keep that line as it is, or write the character as an escape");
			buf_add(out, (struct span){copied, (size_t)(masks.items[next].data - copied)});
			buf_add(out, removed->items[next]);
			copied = masks.items[next].data + masks.items[next].len;
		}
		buf_add(out, spelling.len ? spelling : (struct span){copied, (size_t)(end - copied)});
	}
	return 0;
}

int unmask_added(struct buf *out, struct unmasker *unmasker, const struct place *place,
		 const struct lines *file, struct error *err)
{
	AUTO_BUF added = {0};
	AUTO_LINES removed = {0};

	EACH(line, place->hunk)
		if (line->kind == LINE_ADD) {
			buf_add(&added, line->text);
			buf_putc(&added, '\n');
		}
	bool masked = is_masked(buf_span(&added));

	if (masked && !unmasker->surveyed)
		survey(unmasker);
	if (!masked || !unmasker->damaged) {
		buf_add(out, buf_span(&added));
		return 0;
	}
	list_removed(&removed, place, file);
	if (respell(out, unmasker, buf_span(&added), &removed, err) < 0)
		return error_set(err, ERROR_INPUT, "hunk %zu %s", place->number, err->message);
	return 0;
}
