/* patch/paths.h: edits by path, where edits_find in a loop would be quadratic. */
#pragma once

#include "util/edits.h"
#include "util/lookup.h"

/* Maps each path to the place of its edit. */
void paths_index(struct lookup *out, const struct edits *edits);

/* The edit of `path`, which may be NULL; or NULL. */
struct edit *paths_find(const struct lookup *index, const struct edits *edits, const char *path);

/* The edit that leaves a file where `path` needs a folder, or NULL. */
const struct edit *paths_obstacle(const struct lookup *index, const struct edits *edits, const char *path);

/* For each edit, the one at the other end of its move, or NULL. The caller frees the list. */
const struct edit **paths_pair_moves(const struct edits *edits);
