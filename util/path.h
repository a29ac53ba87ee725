/* util/path.h: paths as strings. Nothing here looks at the disk. */
#pragma once

#include "util/error.h"
#include "util/span.h"

/* What follows the last slash; what precedes it, which is empty if there is none. */
const char *path_name(const char *path);
struct span path_folder(const char *path);

/* Whether `path` is `folder` or lies below it, by their spelling. Nothing is within NULL. */
bool path_is_within(const char *path, const char *folder);

/*
 * Gives an untrusted path its one spelling inside a tree: no "." and no doubled slash. Refuses one that
 * is empty, absolute or too long, holds a NUL or "..", or enters ".git". The caller frees `*out`.
 */
int path_confine(char **out, struct span path, struct error *err);

/* Whether a glob matches, as in .gitignore: one with no slash is tried on each part of the path. */
bool path_matches(const char *path, const char *glob);
bool path_matches_any(const char *path, const char *const *globs);
