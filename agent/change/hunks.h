/*
 * agent/change/hunks.h: shows the lines that differ between two texts, with what a reader needs around them.
 */
#pragma once

#include "agent/change/change.h"
#include "agent/change/source.h"
#include "util/diff.h"

/*
 * Appends to the file's text, and fills its `shown`, `defines` and `uses`. `sides` is indexed by side and
 * must be redacted; `differences` are those between their plain texts.
 */
void hunks_render(struct changed_file *file, const struct differences *differences,
		  const struct source sides[2]);
