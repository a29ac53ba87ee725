#include "report/github/compose.h"

#include "report/markdown.h"
#include "report/markup.h"
#include "report/words.h"

#define COMMENT_LIMIT 50 /* in one review; the rest go into its body */
#define ASIDE_LIMIT 8000
#define HEADLINES_ROOM 20000 /* of a review's body, kept free of evidence */

/* Lines of head. */
struct anchor {
	const char *path;
	int first, last;
};

/* Reads head's first line and count from a line such as "@@ -1,2 +3,4 @@" in the diff that GitHub sent. */
static bool read_hunk_header(struct span line, long *first, long *count)
{
	AUTO_FREE char *header = span_dup(span_head(line, 64));
	char *at = starts_with(header, "@@ -") ? strchr(header, '+') : NULL;

	if (!at)
		return false;
	*first = strtol(at + 1, &at, 10);
	*count = *at == ',' ? strtol(at + 1, NULL, 10) : 1;
	return *first >= 0;
}

/* GitHub refuses the whole review unless both ends of every comment lie in one hunk. */
static bool is_in_diff(const cJSON *files, struct anchor anchor)
{
	const cJSON *file;
	long first, count;

	cJSON_ArrayForEach(file, files) {
		if (!streq(json_text(file, "filename"), anchor.path))
			continue;
		for (struct span rest = span_of(json_text(file, "patch")), line;
		     span_next(&rest, '\n', &line);)
			if (read_hunk_header(line, &first, &count) && first <= anchor.first &&
			    anchor.last - first < count)
				return true;
	}
	return false;
}

/*
 * The replacement that, as a suggestion, gives the verified bytes. A block cannot say which line endings it
 * means, nor tell one blank line from none.
 */
static const struct replacement *as_suggestion(const struct finding *finding)
{
	const struct fix_lines *fix = &finding->fix_lines;

	if (!finding_has_exact_lines(finding) || fix->replacements.len != 1)
		return NULL;
	const struct replacement *only = fix->replacements.items;
	struct span old = span_of(only->old), new = span_of(only->new);
	bool whole_lines = span_ends(old, "\n") && (!new.len || (span_ends(new, "\n") && span_trim(new).len));

	return whole_lines && !span_has(old, span_of("\r")) && markup_keeps(new, FIX_LIMIT) ? only : NULL;
}

static void add_comment(cJSON *comments, const struct finding *finding, struct anchor anchor,
			const char *suggestion)
{
	cJSON *json = json_add_object(comments, NULL);
	AUTO_COMMENT comment = {0};

	comment_mark(&comment, finding);
	markdown_headline(&comment.text, finding);
	buf_puts(&comment.text, "\n\n");
	markdown_finding(&comment.text, finding, suggestion);
	json_add_text(json, "path", anchor.path);
	if (anchor.first < anchor.last) {
		json_add_number(json, "start_line", anchor.first);
		json_add_text(json, "start_side", "RIGHT");
	}
	json_add_number(json, "line", anchor.last);
	json_add_text(json, "side", "RIGHT");
	comment_write(json, &comment);
}

/* On the lines of its suggestion, else on its own line, else where its fix begins. */
static bool try_comment(cJSON *comments, const struct finding *finding, const cJSON *files)
{
	const struct replacement *suggested = as_suggestion(finding),
				 *start = finding->fix_lines.replacements.items;
	const struct anchor anchors[] = {
		suggested ? (struct anchor){suggested->path, suggested->first, suggested->last}
			  : (struct anchor){0},
		{finding->path, finding->line, finding->line},
		start ? (struct anchor){start->path, start->first, start->first} : (struct anchor){0},
	};

	for (size_t i = 0; i < COUNT(anchors); i++) {
		if (anchors[i].first > 0 && is_in_diff(files, anchors[i])) {
			add_comment(comments, finding, anchors[i],
				    i == 0 && suggested ? suggested->new : NULL);
			return true;
		}
	}
	return false;
}

/* With its evidence while there is room, then by its headline alone. */
static bool try_body(struct comment *body, const struct finding *finding)
{
	AUTO_COMMENT entry = {0};
	AUTO_BUF evidence = {0};

	comment_mark(&entry, finding);
	buf_puts(&entry.text, "### ");
	markdown_headline(&entry.text, finding);
	buf_puts(&entry.text, "\n\n");
	markdown_finding(&evidence, finding, NULL);
	size_t size = comment_size(body) + comment_size(&entry);

	if (size > BODY_LIMIT)
		return false;
	comment_mark(body, finding);
	buf_add(&body->text, buf_span(&entry.text));
	if (size + evidence.len <= BODY_LIMIT - HEADLINES_ROOM)
		buf_add(&body->text, buf_span(&evidence));
	else
		buf_puts(&body->text, "There is no room here for its evidence, which the receipt has.\n\n");
	return true;
}

cJSON *compose_review(size_t *count, const struct record *record, const struct new_findings *unreported,
		      const cJSON *files)
{
	cJSON *request = cJSON_CreateObject();
	AUTO_COMMENT body = {0};

	json_add_text(request, "commit_id", record->head);
	json_add_text(request, "event", "COMMENT");
	cJSON *comments = json_add_array(request, "comments");

	buf_puts(&body.text, "**assay:** ");
	words_verdict(&body.text, record, markup_code);
	buf_puts(&body.text, record->replayed ? " The model's replies were replayed.\n\n" : "\n\n");
	*count = 0;
	EACH(finding, unreported) {
		bool has_room = cJSON_GetArraySize(comments) < COMMENT_LIMIT;

		if ((has_room && try_comment(comments, *finding, files)) || try_body(&body, *finding))
			++*count;
	}
	comment_write(request, &body);
	return request;
}

static void add_earlier(struct buf *out, const struct comments *comments, bool fixed, const char *heading)
{
	AUTO_BUF list = {0};
	size_t unlisted = 0;

	EACH(comment, comments) {
		EACH(marker, &comment->markers) {
			if (marker->claimed || fixed != (marker->fixed_in != NULL))
				continue;
			if (list.len > ASIDE_LIMIT / 2) {
				unlisted++;
				continue;
			}
			buf_puts(&list, fixed ? "- " : "- Open: ");
			if (fixed)
				marker_describe_fixed(&list, marker);
			else
				markup_prose(&list, marker->title, TITLE_LIMIT);
			buf_putc(&list, '\n');
		}
	}
	if (unlisted)
		buf_printf(&list, "- and %zu more\n", unlisted);
	if (list.len)
		buf_printf(out, "%s\n\n%s\n", heading, buf_text(&list));
}

void compose_summary(struct comment *out, const struct record *record, const struct comments *comments)
{
	AUTO_BUF aside = {0};

	add_earlier(&aside, comments, false, "### Reported earlier, and not known to be fixed");
	add_earlier(&aside, comments, true, "### Fixed");
	out->is_summary = true;
	markdown_report(&out->text, record,
			&(struct layout){BODY_LIMIT, .folded = true, .aside = buf_span(&aside)});
}
