/* project/test_edits.h: whether an edit changes tests, which a fix may not do. */
#pragma once

#include "util/edits.h"

/* Also sees tests inside other files: Rust's test modules, a Makefile's test rule, the suite's own script. */
bool edit_changes_tests(const struct edit *edit, const char *suite_command);
