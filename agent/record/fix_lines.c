#include "agent/record/fix_lines.h"

#include "util/lines.h"
#include "util/redact.h"
#include "util/text.h"

#define SITE_LIMIT 16
#define SITE_LENGTH 10

void fix_lines_release(struct fix_lines *fix)
{
	EACH(replacement, &fix->replacements) {
		free(replacement->path);
		free(replacement->old);
		free(replacement->new);
	}
	free(fix->replacements.items);
	strvec_release(&fix->sites);
	free(fix->path);
	*fix = (struct fix_lines){0};
}

struct fix_lines fix_lines_copy(const struct fix_lines *fix)
{
	AUTO_JSON *json = fix_lines_to_json(fix);

	return fix_lines_from_json(json);
}

static void add_site(struct strvec *sites, struct span before, struct span line)
{
	struct hasher hasher = hasher_start();

	hasher_add(&hasher, span_trim(before));
	hasher_add(&hasher, span_trim(line));
	strvec_pushf(sites, "%.*s", SITE_LENGTH, hasher_finish(&hasher).hex);
}

/* Blank lines and lone braces occur everywhere, so they cannot identify a place. */
static bool is_distinctive(struct span line)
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
		if (!is_distinctive(line))
			continue;
		add_site(out, none, line);
		add_site(out, before, line);
		before = line;
	}
}

/* An insertion that has a distinctive line on one side only is identified by that line. */
static void find_sites(struct fix_lines *fix, const struct strvec *hunk)
{
	struct span none = span_of(""), before = none, after = none;
	size_t known = fix->sites.len;
	bool changed = false;

	EACH(marked, hunk) {
		struct span line = span_of(*marked + 1);
		char sign = **marked;

		changed |= sign != ' ';
		if (!is_distinctive(line))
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

void fix_lines_add_hunk(struct fix_lines *fix, const char *path, int first, const struct strvec *hunk)
{
	size_t start = 0, end = hunk->len;
	bool inserts = true;
	int count = 0;
	AUTO_BUF old = {0};
	AUTO_BUF new = {0};

	while (start < end && *hunk->items[start] == ' ')
		start++;
	while (start < end && *hunk->items[end - 1] == ' ')
		end--;
	for (size_t i = start; i < end; i++)
		inserts &= *hunk->items[i] == '+';
	if (inserts && start)
		start--;
	else if (inserts && end < hunk->len)
		end++;
	for (size_t i = start; i < end; i++) {
		const char *line = hunk->items[i];

		buf_puts(&new, *line == '-' ? "" : line + 1);
		buf_puts(&old, *line == '+' ? "" : line + 1);
		count += *line != '+';
	}
	fix->partial |= !old.len || starts_with(buf_text(&old), BOM) ||
			strstr(buf_text(&new), REDACTED_MARK) || strstr(buf_text(&new), REPLACEMENT);
	first += (int)start;
	*PUSH(&fix->replacements) =
		(struct replacement){xstrdup(path), first, first + count - 1, buf_take(&old), buf_take(&new)};
	find_sites(fix, hunk);
	if (fix->sites.len && !fix->path)
		fix->path = xstrdup(path);
}

cJSON *fix_lines_to_json(const struct fix_lines *fix)
{
	cJSON *json = cJSON_CreateObject(), *list = json_add_array(json, "replacements");

	EACH(replacement, &fix->replacements) {
		cJSON *item = json_add_object(list, NULL);

		json_add_text(item, "path", replacement->path);
		json_add_number(item, "first", replacement->first);
		json_add_number(item, "last", replacement->last);
		json_add_text(item, "old", replacement->old);
		json_add_text(item, "new", replacement->new);
	}
	json_add_bool(json, "partial", fix->partial);
	json_add_strings(json, "sites", &fix->sites);
	json_add_text(json, "path", fix->path);
	return json;
}

struct fix_lines fix_lines_from_json(const cJSON *json)
{
	struct fix_lines fix = {.partial = json_is_true(json, "partial"),
				.path = xstrdup(json_text(json, "path"))};
	const cJSON *list = json_get(json, "replacements"), *item;

	cJSON_ArrayForEach(item, list)
		*PUSH(&fix.replacements) = (struct replacement){
			json_copy_text(item, "path"), json_int(item, "first", 0), json_int(item, "last", 0),
			json_copy_text(item, "old"), json_copy_text(item, "new")};
	json_get_strings(&fix.sites, json, "sites");
	return fix;
}
