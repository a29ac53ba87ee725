/* agent/brief/imports.h: finds the "@path" imports in an AGENTS.md or CLAUDE.md. */
#pragma once

#include "util/strvec.h"

/*
 * Appends what follows each "@" that starts a word, without the punctuation, emphasis or "#fragment" after
 * it. As in Claude Code, nothing in a code span or a fenced block is an import, and "\ " is a space in a
 * path.
 * `open_fence` starts empty, and carries the state from each line of a file to the next.
 */
void imports_find(struct strvec *out, struct span line, struct span *open_fence);
