#include "patch/locate.h"

#include "patch/finder.h"
#include "util/redact.h"
#include "util/text.h"

#define QUOTE_LIMIT 300
#define SITE_MARGIN 2

struct locator {
	struct finder *finder;
	size_t cursor; /* just past the hunk before */
	bool may_guess;
	size_t site; /* the line that the patch is about, from 1; 0 if none is known in this file */
	struct error *err;
};

/* Where a hunk may start. */
struct scope {
	size_t from;
	bool takes_first; /* an anchor led here, so later copies do not matter */
};

/* Redacts before it cuts, since half a secret has no shape. */
static void add_quoted(struct buf *out, struct span text)
{
	AUTO_BUF clean = {0};

	redact(&clean, text);
	buf_add(out, text_head(buf_span(&clean), QUOTE_LIMIT));
	buf_puts(out, clean.len > QUOTE_LIMIT ? "..." : "");
}

/* Some secrets are known only by the lines around them, so the whole file is redacted. */
static void add_file_line(struct buf *out, const struct lines *file, size_t line)
{
	AUTO_BUF clean = {0};
	AUTO_LINES shown = {0};

	redact(&clean, lines_range(file, 0, file->len));
	lines_split_v4a(&shown, buf_span(&clean));
	if (line < shown.len)
		add_quoted(out, line_text(shown.items[line]));
}

/* `typed` is `pattern` as the patch spells it. */
static int refuse_absent(struct locator *locator, const char *what, const struct lines *pattern,
			 const struct lines *typed)
{
	const struct lines *file = locator->finder->lines;
	AUTO_BUF why = {0};
	size_t at, agreed = 0;

	if (!finder_nearest(locator->finder, pattern, &at)) {
		buf_printf(&why, "%s, and nothing in the file is like it", what);
	} else if ((agreed = finder_agreement(locator->finder, pattern, at)) == pattern->len) {
		return error_set(
			locator->err, ERROR_INPUT,
			"%s where its '@@' lines or '*** End of File' put it; the nearest candidate is at line %zu",
			what, at + 1);
	} else if (at + agreed == file->len) {
		buf_printf(&why, "%s; the nearest candidate is at line %zu, but the file ends after line %zu",
			   what, at + 1, file->len);
	} else {
		buf_printf(
			&why,
			"%s; the nearest candidate is at line %zu and differs at line %zu\n  the file has:  ",
			what, at + 1, at + agreed + 1);
		add_file_line(&why, file, at + agreed);
	}
	buf_puts(&why, "\n  the patch has: ");
	add_quoted(&why, typed->items[agreed]);
	AUTO_BUF text = {0};

	text_repair(&text, buf_span(&why));
	return error_set(locator->err, ERROR_INPUT, "%s", buf_text(&text));
}

static int refuse_ambiguous(struct locator *locator, const char *what, const struct lines *pattern,
			    size_t from)
{
	struct matches found = finder_find_best(locator->finder, pattern, from, SIZE_MAX);
	AUTO_BUF list = {0};

	for (size_t i = 0; i < found.len; i++)
		buf_printf(&list, "%s%zu", i ? ", " : "", found.items[i] + 1);
	return error_set(
		locator->err, ERROR_INPUT,
		"%s ambiguous: it matches at lines %s%s; quote more lines around the change, or name an earlier line after '@@ '",
		what, buf_text(&list), found.len == COUNT(found.items) ? " and perhaps more" : "");
}

/*
 * Moves past each anchor in turn. One that lies only behind is still good if it is unique: hunks come out
 * of order, and several may name the same class.
 */
static int follow_anchors(struct locator *locator, const struct v4a_hunk *hunk, struct scope *scope)
{
	*scope = (struct scope){.from = locator->cursor};
	for (size_t i = 0; hunk->items && i < hunk->anchors; i++) {
		struct lines anchor = {&hunk->items[i].text, 1}, typed = {&hunk->items[i].typed, 1};
		struct matches found = finder_find_best(locator->finder, &anchor, scope->from, 1);

		if (!found.len && !i)
			found = finder_find_best(locator->finder, &anchor, 0, 2);
		if (!found.len)
			return refuse_absent(locator, "has an '@@' line that matches no whole line", &anchor,
					     &typed);
		if (found.len > 1)
			return refuse_ambiguous(locator, "has an '@@' line that is", &anchor, 0);
		scope->from = found.items[0] + 1;
		scope->takes_first = scope->from > locator->cursor;
	}
	return 0;
}

/* The match that holds the site, or else one within a margin of it. */
static struct matches find_at_site(struct locator *locator, const struct lines *pattern, size_t from)
{
	struct matches found = {0};

	for (size_t margin = 0; locator->site && margin <= SITE_MARGIN && !found.len; margin++) {
		size_t first = locator->site - MIN(locator->site, pattern->len + margin);

		found = finder_find_best(locator->finder, pattern, MAX(from, first), 2);
		while (found.len && found.items[found.len - 1] >= locator->site + margin)
			found.len--;
	}
	return found;
}

/* Returns 1 and sets the place, 0 if there is no match, or -1 if there are several. */
static int try_scope(struct locator *locator, struct place *place, const struct lines *pattern,
		     struct scope scope)
{
	size_t file_len = locator->finder->lines->len;

	if (place->hunk->at_end)
		scope.from = MAX(scope.from, file_len - MIN(file_len, pattern->len));
	struct matches found =
		finder_find_best(locator->finder, pattern, scope.from, scope.takes_first ? 1 : 2);

	if (found.len > 1 && (found = find_at_site(locator, pattern, scope.from)).len != 1)
		return refuse_ambiguous(locator, "is", pattern, scope.from);
	place->start = found.items[0];
	place->count = pattern->len;
	return (int)found.len;
}

/* Looks ahead, then behind; but a hunk with an anchor must at least reach it. */
static int search(struct locator *locator, struct place *place, const struct lines *pattern,
		  const struct lines *trimmed, struct scope scope)
{
	const struct scope scopes[] = {
		{MAX(scope.from, locator->cursor), scope.takes_first},
		{place->hunk->anchors ? scope.from - MIN(scope.from, pattern->len) : 0, false},
	};
	int found = 0;

	for (size_t i = 0; i < COUNT(scopes) && !found; i++) {
		found = try_scope(locator, place, pattern, scopes[i]);
		if (!found && trimmed->len && trimmed->len < pattern->len)
			found = try_scope(locator, place, trimmed, scopes[i]);
	}
	return found;
}

static int place_insertion(struct locator *locator, struct place *place, struct scope scope)
{
	const struct v4a_hunk *hunk = place->hunk;
	size_t file_len = locator->finder->lines->len;

	if (hunk->numbered && !hunk->anchors && !hunk->at_end && file_len)
		return error_set(locator->err, ERROR_INPUT,
				 "has only line numbers to say where it goes; quote the lines around it");
	place->start = hunk->anchors && !hunk->at_end ? scope.from : file_len;
	place->count = 0;
	return 0;
}

static int locate(struct locator *locator, struct place *place)
{
	const struct v4a_hunk *hunk = place->hunk;
	AUTO_LINES pattern = {0};
	AUTO_LINES typed = {0};
	struct scope scope;
	size_t stray = 0; /* blank keep lines at the end, which may be mere spacing */

	EACH(line, hunk) {
		stray = line->kind == LINE_KEEP && !line->text.len ? stray + 1 : 0;
		if (line->kind == LINE_KEEP || line->kind == LINE_REMOVE) {
			*PUSH(&pattern) = line->text;
			*PUSH(&typed) = line->typed;
		}
	}
	struct lines trimmed = {pattern.items, pattern.len - stray};

	if (follow_anchors(locator, hunk, &scope) < 0) {
		if (!locator->may_guess || !trimmed.len)
			return -1;
		scope = (struct scope){0};
	}
	int found = pattern.len ? search(locator, place, &pattern, &trimmed, scope) : 0;

	if (found)
		return MIN(found, 0);
	return trimmed.len ? refuse_absent(locator, "does not match", &trimmed, &typed)
			   : place_insertion(locator, place, scope);
}

static int in_file_order(const void *first, const void *second)
{
	const struct place *a = first, *b = second;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (!a->count != !b->count)
		return a->count ? 1 : -1;
	return a->number < b->number ? -1 : 1;
}

int locate_hunks(struct place *out, const struct operation *operation, const struct lines *file,
		 const struct patch_site *site, struct error *err)
{
	AUTO_FINDER finder = {.lines = file};
	struct locator locator = {.finder = &finder,
				  .may_guess = site,
				  .site = site && streq(site->path, operation->path) ? site->line : 0,
				  .err = err};

	for (size_t i = 0; i < operation->hunks.len; i++) {
		out[i] = (struct place){.hunk = &operation->hunks.items[i], .number = i + 1};
		if (locate(&locator, &out[i]) < 0)
			return error_set(err, ERROR_INPUT, "hunk %zu %s", i + 1, err->message);
		if (out[i].count || out[i].hunk->anchors)
			locator.cursor = out[i].start + out[i].count;
	}
	qsort(out, operation->hunks.len, sizeof(*out), in_file_order);
	for (size_t i = 1; i < operation->hunks.len; i++)
		if (out[i].start < out[i - 1].start + out[i - 1].count)
			return error_set(err, ERROR_INPUT,
					 "hunk %zu overlaps hunk %zu at line %zu; make them one hunk",
					 out[i].number, out[i - 1].number, out[i].start + 1);
	return 0;
}
