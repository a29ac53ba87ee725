#include "cli/help.h"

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
		"\n`assay COMMAND --help` lists a command's options, and `assay --version` prints the version.\n");
}

static void add_option(struct buf *out, const struct option *option)
{
	AUTO_FREE char *label = xformat("  --%s%s%s", option->name, option->value ? " " : "",
					option->value ? option->value : "");

	if (strlen(label) + 2 > OPTION_COLUMN)
		buf_printf(out, "%s\n%*s", label, OPTION_COLUMN, "");
	else
		buf_printf(out, "%-*s", OPTION_COLUMN, label);
	buf_puts(out, option->help);
	if (option->initial)
		buf_printf(out, " (default: %s)", option->initial);
	buf_putc(out, '\n');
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
