/* cli/help.h: --help, from the command and option tables. */
#pragma once

#include "cli/command.h"

/* Lists the commands whose names start with the word `group`, or all of them for NULL. */
void help_overview(struct buf *out, const char *group);

void help_command(struct buf *out, const struct command *command);
