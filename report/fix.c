/* report/fix.c: reads the diff that unified_emit wrote, since a stored record has nothing else. */
#include "report/fix.h"

#include "util/lines.h"
#include "util/redact.h"
#include "util/text.h"

#include <ctype.h>
#include <limits.h>

#define SITE_LIMIT 16
#define SITE_LENGTH 10

void fix_release(struct fix *fix)
{
	EACH(replacement, &fix->replacements) {
		free(replacement->path);
		buf_release(&replacement->old);
		buf_release(&replacement->new);
	}
	free(fix->replacements.items);
	strvec_release(&fix->sites);
	free(fix->path);
}

bool hunk_header_read(struct span line, char side, int *first, int *count)
{
	AUTO_FREE char *header = span_dup(span_head(line, 64));
	char *at = starts_with(header, "@@ -") ? strchr(header, side) : NULL;

	if (!at)
		return false;
	long start = strtol(at + 1, &at, 10), len = *at == ',' ? strtol(at + 1, NULL, 10) : 1;

	*first = (int)start;
	*count = (int)len;
	return start >= 0 && len >= 0 && start < INT_MAX / 2 && len < INT_MAX / 2;
}

static void add_site(struct strvec *sites, struct span before, struct span line)
{
	struct hasher hasher = hasher_start();

	hasher_add(&hasher, span_trim(before));
	hasher_add(&hasher, span_trim(line));
	strvec_pushf(sites, "%.*s", SITE_LENGTH, hasher_finish(&hasher).hex);
}

/* Blank lines and lone braces are everywhere, and so name nothing. */
static bool is_telling(struct span line)
{
	for (size_t i = 0; i < line.len; i++)
		if (isalnum((unsigned char)line.data[i]))
			return true;
	return false;
}

void fix_sites_in(struct strvec *out, struct span file)
{
	AUTO_BUF redacted = {0};
	AUTO_BUF shown = {0};
	struct span none = span_of(""), before = none, line;

	redact(&redacted, file);
	text_repair(&shown, buf_span(&redacted));
	for (struct span rest = buf_span(&shown); span_next(&rest, '\n', &line);) {
		if (!is_telling(line))
			continue;
		add_site(out, none, line);
		add_site(out, before, line);
		before = line;
	}
}

/* The sites of one hunk. An insertion with a telling line on one side only is named by that line. */
static void find_sites(struct fix *fix, const struct lines *hunk)
{
	struct span none = span_of(""), before = none, after = none;
	size_t known = fix->sites.len;
	bool changed = false;

	EACH(marked, hunk) {
		struct span line = span_skip(*marked, 1);
		char sign = *marked->data;

		changed |= sign != ' ';
		if (!is_telling(line))
			continue;
		if (sign == '-' && fix->sites.len < SITE_LIMIT)
			add_site(&fix->sites, none, line);
		else if (sign == ' ' && !changed)
			before = line;
		else if (sign == ' ' && !after.len)
			after = line;
	}
	if (fix->sites.len == known && known < SITE_LIMIT && (before.len || after.len))
		add_site(&fix->sites, after.len ? before : none, after.len ? after : before);
}

static bool removes_any(const struct lines *hunk, size_t start, size_t end)
{
	for (size_t i = start; i < end; i++)
		if (*hunk->items[i].data != '+')
			return true;
	return false;
}

static void add_replacement(struct fix *fix, const char *path, int first, const struct lines *hunk)
{
	size_t start = 0, end = hunk->len;

	while (start < end && *hunk->items[start].data == ' ')
		start++;
	while (start < end && *hunk->items[end - 1].data == ' ')
		end--;
	bool inserts = !removes_any(hunk, start, end);

	if (inserts && start)
		start--;
	else if (inserts && end < hunk->len)
		end++;
	struct replacement *replacement = PUSH(&fix->replacements);

	replacement->path = xstrdup(path);
	replacement->first = first + (int)start;
	replacement->last = replacement->first - 1;
	for (const struct span *line = hunk->items + start; line < hunk->items + end; line++) {
		if (*line->data != '-')
			buf_add(&replacement->new, span_skip(*line, 1));
		if (*line->data != '+')
			buf_add(&replacement->old, span_skip(*line, 1));
		replacement->last += *line->data != '+';
	}
	fix->exact &= replacement->old.len && !span_starts(buf_span(&replacement->old), BOM) &&
		      !strstr(buf_text(&replacement->new), REDACTED_MARK) &&
		      !strstr(buf_text(&replacement->new), REPLACEMENT);
}

/* Reads the hunk whose header is `line`, and returns its last line. */
static const struct span *read_hunk(struct fix *fix, const char *path, int first, const struct span *line,
				    const struct span *end)
{
	AUTO_LINES hunk = {0};

	for (; line + 1 < end && strchr(" +-\\", *line[1].data); line++) {
		if (*line[1].data != '\\')
			*PUSH(&hunk) = line[1];
		else if (hunk.len && hunk.items[hunk.len - 1].len > 1)
			hunk.items[hunk.len - 1].len--; /* "\ No newline at end of file" */
	}
	if (!hunk.len)
		return line;
	add_replacement(fix, path, first, &hunk);
	find_sites(fix, &hunk);
	if (fix->sites.len && !fix->path)
		fix->path = xstrdup(path);
	return line;
}

/* `name` follows "--- ". It is quoted, with octal escapes, if it is not plain ASCII. */
static char *read_path(struct span name)
{
	AUTO_BUF path = {0};

	span_eat(&name, "\"");
	if (!span_eat(&name, "a/"))
		return NULL;
	for (; name.len && !strchr("\"\t\n", *name.data);
	     name = span_skip(name, *name.data == '\\' ? 4 : 1)) {
		AUTO_FREE char *octal = span_dup(span_head(span_skip(name, 1), 3));

		buf_putc(&path, (char)(*name.data == '\\' ? strtol(octal, NULL, 8) : *name.data));
	}
	return buf_take(&path);
}

void fix_read(struct fix *out, const struct finding *finding)
{
	AUTO_LINES lines = {0};
	AUTO_FREE char *path = NULL;

	lines_split(&lines, span_of(finding->diff));
	out->exact = finding_patch(finding) != NULL;
	for (size_t i = 0; i < lines.len; i++) {
		struct span line = lines.items[i];
		int first, count;

		if (span_eat(&line, "--- "))
			replace(&path, read_path(line));
		else if (path && hunk_header_read(line, '-', &first, &count))
			i = (size_t)(read_hunk(out, path, first, &lines.items[i], lines.items + lines.len) -
				     lines.items);
		else if (!span_starts(line, "diff ") && !span_starts(line, "+++ ") && !span_starts(line, "#"))
			out->exact = false; /* a new, deleted or renamed file, or a new mode */
	}
	out->exact &= out->replacements.len > 0;
	if (!out->path)
		out->path = xstrdup(finding->path);
}

struct digest fix_fingerprint(const struct fix *fix, const struct finding *finding)
{
	struct hasher hasher = hasher_start();

	hasher_add(&hasher, span_of(fix->path));
	hasher_add_all(&hasher, fix->sites.len ? strvec_strings(&fix->sites) : STRINGS(finding->title));
	return hasher_finish(&hasher);
}
