#include "report/github/comment.h"

#include "report/markdown.h"
#include "report/markup.h"
#include "util/text.h"

#define OPENING "<!-- assay "
#define CLOSING " -->"
#define FIXED "> ✅ "
#define FIXED_SIZE 200 /* what marking adds, beside the title */

void comment_release(struct comment *comment)
{
	EACH(marker, &comment->markers) {
		free(marker->id);
		free(marker->title);
		free(marker->path);
		free(marker->fixed_in);
		strvec_release(&marker->sites);
	}
	free(comment->markers.items);
	buf_release(&comment->text);
	*comment = (struct comment){0};
}

void comments_release(struct comments *comments)
{
	RELEASE_ALL(comments, comment_release);
}

void comment_mark(struct comment *comment, const struct finding *finding)
{
	struct marker *marker = PUSH(&comment->markers);

	*marker = (struct marker){
		.id = xstrdup(finding->id),
		.title = span_dup(text_head(span_of(finding->title), TITLE_LIMIT)),
		.by_suite = finding->source != SOURCE_MODEL,
		.path = span_dup(text_head(span_of(finding_site_path(finding)), PATH_LIMIT)),
	};
	strvec_push_all(&marker->sites, strvec_strings(&finding->fix_lines.sites));
}

/* Takes `json` over. */
static void write_marker(struct buf *out, cJSON *json)
{
	json_add_number(json, "format", MARKER_FORMAT);
	buf_puts(out, OPENING);
	markup_json_in_comment(out, json);
	buf_puts(out, CLOSING "\n");
	json_release(&json);
}

static cJSON *marker_to_json(const struct marker *marker)
{
	cJSON *json = cJSON_CreateObject();

	json_add_text(json, "id", marker->id);
	json_add_text(json, "title", marker->title);
	json_add_bool(json, "by_suite", marker->by_suite);
	json_add_text(json, "path", marker->path);
	json_add_strings(json, "sites", &marker->sites);
	if (marker->fixed_in) {
		json_add_text(json, "fixed_in", marker->fixed_in);
		json_add_bool(json, "proven", marker->proven);
	}
	return json;
}

void marker_describe_fixed(struct buf *out, const struct marker *marker)
{
	buf_puts(out, "**Fixed** in ");
	markup_code(out, span_head(span_of(marker->fixed_in), 10), 20);
	buf_puts(out, marker->proven
			      ? ", where its test passes: "
			      : ", where its lines have changed and a complete review does not find it: ");
	markup_prose(out, marker->title, TITLE_LIMIT);
}

static void write_body(struct buf *out, const struct comment *comment)
{
	if (comment->is_summary) {
		cJSON *json = cJSON_CreateObject();

		json_add_bool(json, "summary", true);
		write_marker(out, json);
	}
	EACH(marker, &comment->markers)
		write_marker(out, marker_to_json(marker));
	buf_putc(out, '\n');
	EACH(marker, &comment->markers) {
		if (!marker->fixed_in)
			continue;
		buf_puts(out, FIXED);
		marker_describe_fixed(out, marker);
		buf_puts(out, "\n\n");
	}
	buf_add(out, span_trim(buf_span(&comment->text)));
}

void comment_write(cJSON *request, const struct comment *comment)
{
	AUTO_BUF body = {0};

	write_body(&body, comment);
	json_add_text(request, "body", buf_text(&body));
}

size_t comment_size(const struct comment *comment)
{
	AUTO_BUF body = {0};

	write_body(&body, comment);
	EACH(marker, &comment->markers)
		markup_prose(&body, marker->title, TITLE_LIMIT);
	return body.len + comment->markers.len * FIXED_SIZE;
}

static int read_marker(struct comment *comment, struct span text, struct error *err)
{
	AUTO_JSON *json = NULL;

	if (json_parse(&json, text, err) < 0)
		return 0;
	if (json_int(json, "format", 0) > MARKER_FORMAT)
		return error_set(err, ERROR_INPUT,
				 "a newer assay has posted on this pull request; upgrade this one");
	comment->is_summary |= json_is_true(json, "summary");
	if (!json_text(json, "id") || !json_text(json, "path"))
		return 0;
	struct marker *marker = PUSH(&comment->markers);

	marker->id = xstrdup(json_text(json, "id"));
	marker->title = xstrdup(json_text(json, "title"));
	marker->by_suite = json_is_true(json, "by_suite");
	marker->path = xstrdup(json_text(json, "path"));
	marker->fixed_in = xstrdup(json_text(json, "fixed_in"));
	marker->proven = json_is_true(json, "proven");
	json_get_strings(&marker->sites, json, "sites");
	return 0;
}

static int read_body(struct comment *comment, struct span body, struct error *err)
{
	struct span line;

	while (span_eat(&body, OPENING) && span_next_line(&body, &line))
		if (span_ends(line, CLOSING) &&
		    read_marker(comment, span_head(line, line.len - strlen(CLOSING)), err) < 0)
			return -1;
	for (body = span_trim(body); span_starts(body, FIXED); body = span_trim(body))
		span_next_line(&body, &line);
	buf_add(&comment->text, body);
	return 0;
}

int comments_read(struct comments *out, const cJSON *list, const char *author, bool are_reviews,
		  struct error *err)
{
	const cJSON *item;

	cJSON_ArrayForEach(item, list) {
		const char *login = json_text(json_get(item, "user"), "login");
		double id = json_number(item, "id", 0);
		AUTO_COMMENT comment = {.is_review = are_reviews};

		if (!login || strcasecmp(login, author) != 0 || !(id > 0 && id < 0x1p53))
			continue;
		comment.id = (long long)id;
		if (read_body(&comment, span_of(json_text(item, "body")), err) < 0)
			return -1;
		if (comment.is_summary || comment.markers.len)
			*PUSH(out) = TAKE(comment);
	}
	return 0;
}
