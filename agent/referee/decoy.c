#include "agent/referee/decoy.h"

#include "project/language.h"
#include "util/diff.h"

static void add_comment(struct buf *file, struct span line, const struct comment_syntax *syntax)
{
	for (const char *const *live = syntax->live; live && *live; live++)
		if (span_has(line, span_of(*live)))
			return;
	span_eat(&line, "\uFEFF");
	buf_puts(file, syntax->open);
	for (; line.len; line = span_skip(line, 1)) {
		buf_putc(file, (char)(*line.data == '\r' || !*line.data ? ' ' : *line.data));
		for (const char *const *hazard = syntax->hazards; hazard && *hazard; hazard++)
			if (span_starts(line, *hazard))
				buf_putc(file, ' ');
	}
	buf_printf(file, "%s\n", syntax->close);
}

/* Makes `path` hold `behaves`, followed by a comment for each line that only `reads` has. */
static void add_decoy(struct edits *out, const char *path, const struct content *behaves,
		      const struct content *reads)
{
	const struct comment_syntax *syntax = language_comments(path, buf_span(&behaves->bytes));
	AUTO_DIFFERENCES differences = {0};

	if (!syntax || !behaves->exists)
		return;
	struct content *decoy = &edits_put(out, path, buf_span(&behaves->bytes))->after;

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

void decoy_of_head(struct edits *out, const struct edits *fix)
{
	EACH(edit, fix)
		add_decoy(out, edit->path, &edit->before, &edit->after);
}

void decoy_of_fix(struct edits *out, const struct edits *fix)
{
	edits_add_all(out, fix);
	EACH(edit, fix)
		add_decoy(out, edit->path, &edit->after, &edit->before);
}
