/* cli/commands.c: the list of commands. Each is defined in a file of its own. */
#include "cli/command.h"

extern const struct command review_command;
extern const struct command apply_command;
extern const struct command show_command;
extern const struct command dismiss_command;
extern const struct command check_command;
extern const struct command sandbox_command;

const struct command *const commands[] = {
	&review_command, &apply_command,   &show_command, &dismiss_command,
	&check_command,	 &sandbox_command, NULL,
};
