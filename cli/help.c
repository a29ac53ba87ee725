#include "cli/help.h"

#include "report/wrap.h"

#define OPTION_COLUMN 24

void help_overview(struct buf *out, const char *group)
{
	AUTO_FREE char *prefix = group ? xformat("%s ", group) : xstrdup("");

	if (!group)
		buf_puts(
			out,
			"assay reviews a git change with a model, and reports only the bugs that it can prove.\n\n");
	buf_printf(out, "usage: assay %sCOMMAND [OPTIONS]\n\n", prefix);
	for (const struct command *const *command = commands; *command; command++)
		if (starts_with((*command)->name, prefix))
			buf_printf(out, "  %-16s%s\n", (*command)->name, (*command)->summary);
	buf_puts(
		out,
		"\n`assay COMMAND --help` lists a command's options.\n`assay --version` prints the version.\n");
}

static void add_option(struct buf *out, const struct option *option)
{
	AUTO_FREE char *label = xformat("  --%s%s%s", option->name, option->value ? " " : "",
					option->value ? option->value : "");
	AUTO_FREE char *help = option->initial ? xformat("%s (default: %s)", option->help, option->initial)
					       : xstrdup(option->help);
	AUTO_BUF lines = {0};
	bool beside = strlen(label) + 2 <= OPTION_COLUMN;

	if (!beside)
		buf_printf(out, "%s\n", label);
	wrap_text(&lines, help, TERMINAL_WIDTH - OPTION_COLUMN, "");
	for (struct span rest = buf_span(&lines), line; span_next_line(&rest, &line); beside = false)
		buf_printf(out, "%-*s%.*s\n", OPTION_COLUMN, beside ? label : "", SPAN_ARGS(line));
}

void help_command(struct buf *out, const struct command *command)
{
	const struct option *option = command_option_at(command, 0);

	buf_printf(out, "usage: assay %s%s%s%s\n\n%s\n", command->name, option ? " [OPTIONS]" : "",
		   command->operands ? " " : "", command->operands ? command->operands : "",
		   command->description);
	if (option)
		buf_putc(out, '\n');
	for (size_t i = 0; (option = command_option_at(command, i)); i++)
		add_option(out, option);
}
