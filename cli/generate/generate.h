/* cli/generate/generate.h: the man page and the shell completions, from the command and option tables. */
#pragma once

#include "cli/command.h"

void generate_man(struct buf *out);
void generate_bash(struct buf *out);
void generate_zsh(struct buf *out);
void generate_fish(struct buf *out);
