/* agent/change/names.h: the names that a changed line bears on, for context.h to look for elsewhere. */
#pragma once

#include "agent/change/outline.h"

/* Adds to the file's `names`, up to a limit, for one added or removed line. */
void names_note(struct changed_file *file, const struct outline *outline, size_t line);

/* The same for a line that the diff shows unchanged, of which only the calls count. */
void names_note_nearby(struct changed_file *file, const struct outline *outline, size_t line);

void names_release(struct changed_file *file);

/* Whether the text before a name makes it a member of something: "x.", "x->" or "x::". */
bool names_member_follows(struct span before);

/* Whether the text around a name makes it "self.name = ..." or its like. */
bool names_sets_member(struct span before, struct span after);
