#include "agent/referee/decoy.h"

#include "project/file_kind.h"
#include "project/file_use.h"
#include "project/language.h"
#include "util/diff.h"

/* What opens a placeholder, as in %s, {name}, $1, ?, :name and @name, or ends a statement. */
#define TEMPLATE_MARKS "%{}$?@;"

/*
 * Code that fills in a template does not know its comments, so they must hold nothing that it would act on.
 */
static bool marks_template(struct span rest)
{
	return strchr(TEMPLATE_MARKS, *rest.data) ||
	       (*rest.data == ':' && rest.len > 1 && rest.data[1] != ' ');
}

static void add_comment(struct buf *file, struct span line, const struct comment_syntax *syntax)
{
	for (const char *const *live = syntax->live; live && *live; live++)
		if (span_has(line, span_of(*live)))
			return;
	span_eat(&line, "\uFEFF");
	buf_puts(file, syntax->open);
	for (; line.len; line = span_skip(line, 1)) {
		bool blank = *line.data == '\r' || !*line.data || (syntax->is_data && marks_template(line));

		buf_putc(file, (char)(blank ? ' ' : *line.data));
		for (const char *const *hazard = syntax->hazards; hazard && *hazard; hazard++)
			if (span_starts(line, *hazard))
				buf_putc(file, ' ');
	}
	buf_printf(file, "%s\n", syntax->close);
}

/* YAML and TOML always reach a parser that knows their comments. */
static bool is_read_as_text(struct fileset *head, const char *path, const struct comment_syntax *syntax)
{
	if (path_is_listed(path, ".toml .yml .yaml"))
		return false;
	struct file_use use = file_use_of(head, path, NULL);

	return syntax->is_data ? use.by_product : use.as_text;
}

/* Makes `path` hold `behaves`, followed by a comment for each line that only `reads` has. */
static void add_decoy(struct edits *out, struct fileset *head, const char *path,
		      const struct content *behaves, const struct content *reads)
{
	const struct comment_syntax *syntax = language_comments(path, buf_span(&behaves->bytes));
	AUTO_DIFFERENCES differences = {0};

	if (!syntax || !behaves->exists || is_read_as_text(head, path, syntax))
		return;
	struct edit *edit = edits_put(out, path, buf_span(&behaves->bytes));
	struct content *decoy = &edit->after;

	edit->before = content_copy(behaves);
	decoy->executable = behaves->executable;
	buf_end_line(&decoy->bytes);
	size_t plain_len = decoy->bytes.len;

	diff_lines(&differences, buf_span(&behaves->bytes), buf_span(&reads->bytes));
	EACH(difference, &differences)
		for (struct span rest = difference->added, line; span_next_line(&rest, &line);)
			add_comment(&decoy->bytes, line, syntax);
	if (decoy->bytes.len == plain_len)
		add_comment(&decoy->bytes, span_of(""), syntax);
}

int decoy_of_head(struct edits *out, const struct edits *fix, struct repo *repo, const struct oid *head,
		  struct error *err)
{
	AUTO_FILESET files = {0};

	if (fileset_open(&files, repo, head, err) < 0)
		return -1;
	EACH(edit, fix)
		add_decoy(out, &files, edit->path, &edit->before, &edit->after);
	return fileset_check(&files, err);
}

int decoy_of_fix(struct edits *out, const struct edits *fix, struct repo *repo, const struct oid *head,
		 struct error *err)
{
	AUTO_FILESET files = {0};

	if (fileset_open(&files, repo, head, err) < 0)
		return -1;
	EACH(edit, fix)
		add_decoy(out, &files, edit->path, &edit->after, &edit->before);
	return fileset_check(&files, err);
}
