/* agent/brief/init_brief.h: what a model is shown of a repository in order to set it up. */
#pragma once

#include "project/fileset.h"

/*
 * Appends the names of the files near the top, and the text of those that usually say how a project is run.
 */
void init_brief_render(struct buf *out, struct fileset *files);
