/* project/kind.h: what sort of file this is, by its name or its bytes. Attributes have no say. */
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

/* A quick guess, to rank context by. What a fix may not edit is for project/roles.h to say. */
bool kind_is_test(const char *path);

/* A stray NUL does not make text binary, nor does UTF-16 with a byte-order mark. */
bool kind_is_binary(struct span bytes);

bool kind_is_lfs_pointer(struct span bytes);

/* Whether a comment at the top says that a program wrote the file. */
bool kind_says_generated(struct span bytes);
