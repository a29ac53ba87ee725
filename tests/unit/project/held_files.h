/* tests/unit/project/held_files.h: a tree for tests that need no repository. */
#pragma once

#include "util/edits.h"

/* `files` holds a path, its text, the next path, and so on. It may be NULL. */
static inline void put_files(struct edits *out, const char *const *files)
{
	for (; files && *files; files += 2)
		edits_put(out, files[0], span_of(files[1]));
}
