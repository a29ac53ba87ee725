/* project/languages/python_suite.h: the command that runs a Python project's tests. */
#pragma once

#include "project/draft.h"

/* Inside a package, only pytest's names are tests: testing.py and testclient.py are usually product code. */
#define PYTEST_FILES "test_[^/\\n]*\\.py|[^/\\n]*_test\\.py"
#define UNITTEST_FILES "(?:^|tests?/(?:.*/)?)test[^/\\n]*\\.py"
#define PYTHON_TEST_FILES PYTEST_FILES "|tests?\\.py|" UNITTEST_FILES

/* The path of a Django application's manage.py, or NULL. The caller frees it. */
char *python_django_script(struct fileset *files);

/* Whether the tests cannot run under unittest. */
bool python_needs_pytest(const struct stack_draft *draft);

/* Sets the suite, the hint and the runner. `builds` holds the steps that must come first, or is empty. */
void python_choose_suite(struct stack_draft *draft, bool pytest, const char *builds);
