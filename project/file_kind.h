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

/* These go by the path alone, which is only a guess; see file_use.h and test_edits.h for more. */
bool path_is_prose(const char *path);
bool path_is_test(const char *path); /* it is named or placed like a test, or a test's data or settings */

/* Whether a test runner, or assay, loads the file because of its name, as pytest does conftest.py. */
bool path_is_for_runner(const char *path);

/* The innermost folder of the path that is named for tests, such as a/tests; empty if there is none. */
struct span path_test_folder(const char *path);

/*
 * Whether the path is in a folder that is no part of the product: examples, fixtures, docs or others' code.
 */
bool path_is_aside(const char *path);

#define DISMISSED_FOLDER ".assay-dismissed"

/* Whether the file is one that `assay dismiss --share` writes. */
bool path_is_dismissal(const char *path);

/* Whether a source defines a test, as its language's frameworks have them. */
bool file_defines_tests(const char *path, struct span text);

/*
 * Whether text makes an assertion or loads a library for tests. file_checks also knows a shell script's ways.
 */
bool file_asserts(struct span text);
bool file_checks(const char *path, struct span text);

/* A stray NUL does not make text binary, nor does UTF-16 with a byte-order mark. */
bool kind_is_binary(struct span bytes);

bool kind_is_lfs_pointer(struct span bytes);

/* Whether a comment at the top says that a program wrote the file. */
bool kind_says_generated(struct span bytes);
