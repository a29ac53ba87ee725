/* project/roles.h: tells tests and prose from the code that a fix may change. */
#pragma once

#include "util/edits.h"

bool path_is_prose(const char *path);

/* A file that holds nothing but tests, their data or their configuration. */
bool path_is_test(const char *path);

/* Also sees tests inside other files: Rust's test modules, a Makefile's test rule, the suite's own script. */
bool edit_changes_tests(const struct edit *edit, const char *suite_command);
