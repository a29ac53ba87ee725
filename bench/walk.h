/* bench/walk.h: finds the folders that hold a file of some name. */
#pragma once

#include "util/strvec.h"

/*
 * Appends each such folder at or below `root`, in order. It follows no link below the root, and looks neither
 * inside a folder that it has found nor inside .git.
 */
void walk_find(struct strvec *out, const char *root, const char *name);
