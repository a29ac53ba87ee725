/* patch/tidy.c: rewrites a patch as a model mistyped it into the syntax that patch/parse.c reads. */
#include "patch/parse.h"
#include "patch/patch.h"
#include "util/regex.h"

#define NO_FILE "/dev/null"

static const char envelope[] = "(?i)\\A[+*#= ]*(begin|end)[ _-]?(?:of )?patch[*#=: ]*\\z";
static const char header_verb[] = "(?i)\\A *(?:[*#]{2,} *)?(update|add|delete|move)[ _]?(?:file|to) *:";
static const char header_path[] = ":[ *`\"']*(.*?)[ *`\"']*\\z";
static const char git_header[] = "\\A(?:diff --git |index \\w+\\.\\.\\w|(?:new|deleted) file mode \\d)";

enum section {
	SECTION_NONE, /* before the first file, or after the end: prose and fences */
	SECTION_UPDATE,
	SECTION_ADD,
};

struct tidier {
	struct buf body;
	struct regex *envelope, *header_verb, *git_header;
	const char *path, *top;
	enum section section;
	bool is_fresh; /* nothing has followed the file's header yet */
};

static void tidier_release(struct tidier *tidier)
{
	buf_release(&tidier->body);
	regex_release(&tidier->envelope);
	regex_release(&tidier->header_verb);
	regex_release(&tidier->git_header);
}

static void open_file(struct tidier *tidier, char verb, struct span path)
{
	const char *header = verb == 'u'   ? "Update File"
			     : verb == 'a' ? "Add File"
			     : verb == 'd' ? "Delete File"
					   : "Move to";
	struct span below = path;

	if (span_eat(&below, tidier->top) && span_eat(&below, "/"))
		path = below;
	buf_printf(&tidier->body, "*** %s: %.*s\n", header, SPAN_ARGS(path));
	tidier->section = verb == 'd' ? SECTION_NONE : verb == 'a' ? SECTION_ADD : SECTION_UPDATE;
	tidier->is_fresh = true;
}

/* What follows "--- " or "+++ ", without git's prefix or a date. */
static struct span unified_path(struct span text, const char *prefix)
{
	struct span path = {0};

	span_next(&text, '\t', &path);
	span_eat(&path, prefix);
	return span_trim(path);
}

/* Takes the second line off `*rest`, if `line` and that head a file of a unified diff. */
static bool read_unified_header(struct tidier *tidier, struct span line, struct span *rest)
{
	struct span after = *rest, next;

	if (!span_eat(&line, "--- ") || !span_next_line(&after, &next) || !span_eat(&next, "+++ "))
		return false;
	struct span old = unified_path(line, "a/"), new = unified_path(next, "b/");

	*rest = after;
	if (tidier->section != SECTION_NONE && tidier->is_fresh)
		return true;
	if (span_is(new, NO_FILE))
		open_file(tidier, 'd', old);
	else
		open_file(tidier, span_is(old, NO_FILE) ? 'a' : 'u', new);
	return true;
}

static bool read_marker(struct tidier *tidier, struct span line)
{
	struct span verb;

	if (regex_matches(tidier->envelope, line) || span_starts(line, "```") ||
	    regex_matches(tidier->git_header, line)) {
		if (!tidier->is_fresh)
			tidier->section = SECTION_NONE;
		return true;
	}
	if (regex_next(tidier->header_verb, line, &(size_t){0}, &verb) <= 0)
		return false;
	AUTO_FREE char *path = regex_first(line, header_path);

	open_file(tidier, (char)tolower((unsigned char)*verb.data), span_of(path));
	return true;
}

/* A line that has lost its first character is one to keep, or in a new file one to add. */
static void read_content(struct tidier *tidier, struct span line)
{
	bool is_hunk_header = span_starts(line, "@@");
	bool is_marked =
		is_hunk_header || span_is(line, NO_NEWLINE) || span_starts(line, "*** End of File") ||
		span_starts(line, "+") ||
		(tidier->section != SECTION_ADD && (span_starts(line, "-") || span_starts(line, " ")));

	if (!tidier->body.len && tidier->path && is_marked)
		open_file(tidier, 'u', span_of(tidier->path));
	if (tidier->section == SECTION_NONE || (tidier->section == SECTION_ADD && is_hunk_header))
		return;
	if (is_hunk_header && line.len > 2 && line.data[2] != ' ')
		line = span_of("@@");
	if (line.len && !is_marked)
		buf_putc(&tidier->body, tidier->section == SECTION_ADD ? '+' : ' ');
	buf_add(&tidier->body, line);
	buf_putc(&tidier->body, '\n');
	tidier->is_fresh = false;
}

/* No patch fits on one line, so there each escape has been written once too often. */
static void unescape(struct buf *out, struct span text)
{
	for (size_t i = 0; i < text.len; i++) {
		bool escapes = text.data[i] == '\\' && i + 1 < text.len && strchr("nt\"\\", text.data[i + 1]);
		char byte = text.data[i += escapes];

		buf_putc(out, (char)(escapes && byte == 'n' ? '\n' : escapes && byte == 't' ? '\t' : byte));
	}
}

static bool names_a_file(const struct tidier *tidier, struct span text)
{
	for (struct span line; span_next_line(&text, &line);)
		if (regex_matches(tidier->header_verb, line) || span_starts(line, "+++ "))
			return true;
	return false;
}

void v4a_tidy(struct buf *out, struct span text, const char *path, const char *top)
{
	AUTO(tidier_release)
	struct tidier tidier = {
		{0}, regex_of(envelope), regex_of(header_verb), regex_of(git_header), .top = top};
	AUTO_BUF unescaped = {0};

	if (!span_has(span_trim(text), span_of("\n"))) {
		unescape(&unescaped, text);
		text = buf_span(&unescaped);
	}
	tidier.path = names_a_file(&tidier, text) ? NULL : path;
	for (struct span line; span_next_line(&text, &line);)
		if (!read_marker(&tidier, line) && !read_unified_header(&tidier, line, &text))
			read_content(&tidier, line);
	if (tidier.body.len)
		buf_printf(out, "*** Begin Patch\n%s*** End Patch\n", buf_text(&tidier.body));
}
