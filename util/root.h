/*
 * util/root.h: looks at a folder as if it were the root of the file system, so that no link leads out of it.
 * Paths are given and returned as they are inside it. A NULL root is the real one.
 */
#pragma once

#include "util/strvec.h"

/* As realpath. The caller frees it. */
char *root_resolve(const char *root, const char *path);

/* As stat. */
int root_stat(const char *root, const char *path, struct stat *out);

/* As open, for reading. */
int root_open(const char *root, const char *path);

/* Appends the paths that match an absolute pattern, which may have braces, in order. */
void root_glob(struct strvec *out, const char *root, const char *pattern);
