/* agent/change/names.h: the names that a changed line bears on, for context.h to look for elsewhere. */
#pragma once

#include "agent/change/outline.h"

/* Adds to the file's `defines` and `uses`, each up to a limit, for one added or removed line. */
void names_note(struct changed_file *file, const struct outline *outline, size_t line);
