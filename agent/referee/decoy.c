#include "agent/referee/decoy.h"

#include "util/diff.h"
#include "util/path.h"
#include "util/regex.h"
#include "util/strvec.h"

struct syntax {
	const char *const *globs;
	const char *open, *close;
	const char *const *hazards; /* pairs of characters that would end the comment, or upset a compiler */
	const char *const *live;    /* text that some tool heeds even in a comment, so its line is left out */
};

static const struct syntax syntaxes[] = {
	{STRINGS("*.[ch]", "*.cc", "*.[ch]pp", "*.[ch]xx", "*.hh", "*.css", "*.scss"), "/* ", " */",
	 STRINGS("*/", "/*", "??")},
	{STRINGS("*.[jt]s", "*.[cm][jt]s", "*.[jt]sx", "*.go", "*.rs", "*.java", "*.kt", "*.scala", "*.swift",
		 "*.cs", "*.dart", "*.zig", "*.proto", "go.mod"),
	 "// ", "", STRINGS("\\u"), STRINGS("@ts-", "\u2028", "\u2029")},
	{STRINGS("*.py", "*.py[ix]", "*.rb", "*.sh", "*.bash", "*.p[lm]", "*.[Rr]", "*.toml", "*.yml",
		 "*.yaml", "*.cfg", "*.mk", "[Mm]akefile", "*.cmake", "CMakeLists.txt", "*.ex", "*.exs",
		 "*.jl", "*.awk"),
	 "# ", "", NULL, STRINGS("{{", "{%", "<%")},
	{STRINGS("*.sql", "*.lua", "*.hs"), "-- ", "", NULL, STRINGS(";", "{{", "{%")},
};

static const struct syntax *syntax_of(const char *path)
{
	for (size_t i = 0; i < COUNT(syntaxes); i++)
		if (path_matches_any(path_name(path), syntaxes[i].globs))
			return &syntaxes[i];
	return NULL;
}

static void add_comment(struct buf *file, struct span line, const struct syntax *syntax)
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

/* What is appended to UTF-16, or after Perl's and Ruby's end of code, is no comment. */
static bool takes_comments(struct span file)
{
	AUTO_REGEX *unfit = regex_of("\\x00|^__(?:END|DATA)__$");

	return !regex_matches(unfit, file);
}

/* Makes `path` hold `behaves`, followed by a comment for each line that only `reads` has. */
static void add_decoy(struct edits *out, const char *path, const struct content *behaves,
		      const struct content *reads)
{
	const struct syntax *syntax = syntax_of(path);
	AUTO_DIFFERENCES differences = {0};

	if (!syntax || !behaves->exists || !takes_comments(buf_span(&behaves->bytes)))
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
