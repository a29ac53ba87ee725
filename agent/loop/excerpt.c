#include "agent/loop/excerpt.h"

#include "util/lookup.h"
#include "util/text.h"

/* A passage ends at the first break after the one size, and at any line after the other. */
#define SHORT_BYTES 200
#define LONG_BYTES 600
#define SHORTEST_WORD 3
#define GAP "...\n"

static bool is_break(struct span line)
{
	return !line.len || span_is(line, "...") || span_ends(line, "|");
}

void excerpt_add(struct excerpt *excerpt, struct span text)
{
	struct span heading = {0};
	struct passage *open = NULL;

	for (struct span rest = text, line; span_next(&rest, '\n', &line);) {
		if (!heading.data || span_starts(line, "== ")) {
			heading = line;
			open = NULL;
		}
		if (!open) {
			open = PUSH(excerpt);
			*open = (struct passage){heading,
						 {line.data == heading.data ? rest.data : line.data}};
		}
		if (line.data != heading.data)
			open->text.len = (size_t)(line.data - open->text.data) + line.len;
		if (open->text.len >= (is_break(line) ? SHORT_BYTES : LONG_BYTES))
			open = NULL;
	}
}

static bool is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_';
}

static bool next_word(struct span *rest, struct span *word)
{
	while (rest->len) {
		size_t len = 0;

		while (len < rest->len && is_in_word(rest->data[len]))
			len++;
		*word = span_head(*rest, len);
		*rest = span_skip(*rest, MAX(len, 1));
		if (len >= SHORTEST_WORD && !isdigit((unsigned char)*word->data))
			return true;
	}
	return false;
}

/* Each word of the claims shares a weight of 1 among the passages that hold it, so rare words decide. */
static void weigh(struct excerpt *excerpt, struct span claims)
{
	AUTO_LOOKUP holders = {0};

	for (struct span word; next_word(&claims, &word);)
		lookup_add(&holders, word, 0);
	for (int counted = 0; counted < 2; counted++) {
		EACH(passage, excerpt) {
			AUTO_LOOKUP seen = {0};

			for (struct span rest = passage->text, word; next_word(&rest, &word);) {
				size_t *count = lookup_find(&holders, word);

				if (!count || (*lookup_add(&seen, word, 0))++)
					continue;
				if (counted)
					passage->weight += 1.0 / (double)*count;
				else
					++*count;
			}
		}
	}
}

static int heaviest_first(const void *left, const void *right)
{
	const struct passage *a = *(struct passage *const *)left, *b = *(struct passage *const *)right;

	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return a < b ? -1 : 1;
}

/* A line of minified text would otherwise fill the excerpt, or never fit. */
static struct span shown_of(const struct passage *passage)
{
	return text_head(passage->text, 2 * LONG_BYTES);
}

static void choose(struct excerpt *excerpt, size_t limit)
{
	AUTO(array_release) ARRAY(struct passage *) ranking = {0};

	EACH(passage, excerpt)
		*PUSH(&ranking) = passage;
	if (ranking.len)
		qsort(ranking.items, ranking.len, sizeof(struct passage *), heaviest_first);
	EACH(next, &ranking) {
		size_t size = shown_of(*next).len + (*next)->heading.len;

		(*next)->chosen = size <= limit;
		if ((*next)->chosen)
			limit -= size;
	}
}

void excerpt_render(struct buf *out, struct excerpt *excerpt, struct span claims, size_t limit)
{
	const char *headed = NULL;

	weigh(excerpt, claims);
	choose(excerpt, limit);
	EACH(passage, excerpt) {
		struct span shown = shown_of(passage);

		if (passage->chosen && passage->heading.data != headed) {
			headed = passage->heading.data;
			buf_printf(out, "%.*s\n", SPAN_ARGS(passage->heading));
		}
		if (passage->chosen && shown.len)
			buf_printf(out, "%.*s\n", SPAN_ARGS(shown));
		if ((!passage->chosen || shown.len < passage->text.len) &&
		    !span_ends(buf_span(out), "\n" GAP))
			buf_puts(out, span_is(buf_span(out), GAP) ? "" : GAP);
	}
}
