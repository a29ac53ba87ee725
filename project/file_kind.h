/* project/file_kind.h: what sort of file this is, by its path or its bytes. Git's attributes are ignored. */
#pragma once

#include "util/span.h"

enum kind {
	KIND_OTHER,
	KIND_SOURCE,
	KIND_DATA,	/* prose, tables, pictures in text: never run, and often large */
	KIND_LOCK,	/* a package manager's lock file */
	KIND_GENERATED, /* by its name alone: minified, a source map */
};

enum kind kind_of(const char *path);

/* What follows the last dot of the file's name, or "". */
const char *kind_extension(const char *path);

/* Whether the file's name, or its extension with the dot, is among `words`, which spaces separate. */
bool path_is_listed(const char *path, const char *words);

bool path_is_prose(const char *path);

/*
 * Whether the path is that of a test, its data or its configuration. Where product code may have such a name
 * too, as ab_test.py may, file_is_test also requires that the text reads like a test.
 */
bool path_is_test(const char *path);
bool file_is_test(const char *path, struct span text);

/* A stray NUL does not make text binary, nor does UTF-16 with a byte-order mark. */
bool kind_is_binary(struct span bytes);

bool kind_is_lfs_pointer(struct span bytes);

/* Whether a comment at the top says that a program wrote the file. */
bool kind_says_generated(struct span bytes);
