/* project/test_edits.h: whether an edit changes tests, which a fix may not do. */
#pragma once

#include "project/fileset.h"

/*
 * A name such as test.py or tests/ proves nothing, since products have such files too: what decides is what
 * the file holds and what uses it. This also sees tests inside other files, such as Rust's test modules and a
 * Makefile's test rule. `files` is the tree before the edit, and `suite_command` may be NULL.
 */
bool edit_changes_tests(const struct edit *edit, struct fileset *files, const char *suite_command);
