#include "cli/generate/generate.h"

static const char opening[] =
	".TH ASSAY 1 \"\" \"assay " ASSAY_VERSION "\"\n"
	".SH NAME\nassay \\- review a git change, and report only the bugs that a test confirms\n"
	".SH SYNOPSIS\n.B assay\n.I command\n.RI [ options ]\n"
	".SH DESCRIPTION\n"
	"A model proposes bugs, each with a proof and a fix.\n"
	"A referee, which has no model, runs them in a sandbox, and only what it confirms is reported.\n"
	".PP\nSettings come from flags, then from git config\n.RB ( assay.maxCost\nfor\n.BR \\-\\-max\\-cost ),\n"
	"then from the file\n.I .assay\nas base has it, then from what the project's files imply.\n"
	".SH COMMANDS\n";

static const char closing[] =
	".SH ENVIRONMENT\n"
	".TP\n.BR OPENROUTER_API_KEY \", \" OPENAI_API_KEY \", \" ANTHROPIC_API_KEY \", \" GEMINI_API_KEY\n"
	"Each is sent to its own host alone.\n"
	".TP\n.B ASSAY_API_KEY\nThe key for any other endpoint, if it needs one.\n"
	".TP\n.B NO_COLOR\nTurns colour off.\n"
	".SH FILES\n"
	".TP\n.I .git/assay/\nRuns, their proofs, and dismissals.\n"
	".TP\n.I $XDG_CACHE_HOME/assay/\nThe guest's kernel, trees and dependencies. Safe to delete.\n"
	".SH SEE ALSO\n.BR git (1),\n.BR bwrap (1),\nand the pages installed under\n.IR share/doc/assay .\n";

/* How roff spells a character that it would otherwise change or obey; or NULL. */
static const char *escape_of(char byte)
{
	switch (byte) {
	case '-':
		return "\\-";
	case '\\':
		return "\\e";
	case '\'':
		return "\\(aq";
	case '`':
		return "\\(ga";
	default:
		return NULL;
	}
}

static void add_escaped(struct buf *out, struct span text)
{
	/* Keeps a line that starts with a dot from being a request. */
	buf_puts(out, "\\&");
	for (size_t i = 0; i < text.len; i++) {
		const char *special = escape_of(text.data[i]);

		buf_add(out, special ? span_of(special) : span_head(span_skip(text, i), 1));
	}
}

static void add_option(struct buf *out, const struct option *option)
{
	buf_puts(out, ".TP\n\\fB\\-\\-");
	add_escaped(out, span_of(option->name));
	buf_printf(out, "\\fR%s\\fI%s\\fR\n", option->value ? " " : "", option->value ? option->value : "");
	add_escaped(out, span_of(option->help));
	if (option->initial)
		buf_printf(out, " (default: %s)", option->initial);
	buf_putc(out, '\n');
}

static void add_command(struct buf *out, const struct command *command)
{
	AUTO_BUF settings = {0};
	const struct option *option;

	buf_printf(out, ".SS assay %s ", command->name);
	add_escaped(out, span_of(command->operands));
	buf_putc(out, '\n');
	for (struct span rest = span_of(command->description), line; span_next_line(&rest, &line);) {
		if (line.len)
			add_escaped(out, line);
		buf_puts(out, line.len ? "\n" : ".PP\n");
	}
	for (size_t i = 0; (option = command_option_at(command, i)); i++) {
		if (option == settings_option(option->name))
			buf_printf(&settings, "%s--%s", settings.len ? ", " : "Settings: ", option->name);
		else
			add_option(out, option);
	}
	if (settings.len) {
		buf_puts(out, ".PP\n");
		add_escaped(out, buf_span(&settings));
		buf_puts(out, ".\n");
	}
}

void generate_man(struct buf *out)
{
	const struct option *option;

	buf_puts(out, opening);
	buf_puts(out, ".ad l\n.nh\n");
	for (const struct command *const *command = commands; *command; command++)
		add_command(out, *command);
	buf_puts(out, ".SH SETTINGS\n");
	for (size_t i = 0; (option = settings_option_at(i)); i++)
		add_option(out, option);
	buf_puts(out, closing);
}
