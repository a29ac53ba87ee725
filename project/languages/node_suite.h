/* project/languages/node_suite.h: the command that runs a package's tests, made from its scripts. */
#pragma once

#include "project/draft.h"

/* The tests that `node --test` runs, and those that other runners usually do. */
#define NODE_BUILTIN_FILES "[^/\\n]*[._-]test\\.[cm]?js|test(?:-[^/\\n]*)?\\.[cm]?js|test/.*\\.[cm]?js"
#define NODE_SUITE_FILES "(?:[^/\\n]*[._-](?:test|spec)|test|(?:tests?|__tests__)/[^/\\n]*)\\.[cm]?[jt]sx?"

/* Sets the suite, the hint and the runner. */
void node_choose_suite(struct stack_draft *draft);
