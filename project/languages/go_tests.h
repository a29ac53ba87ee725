/* project/languages/go_tests.h: reads what `go test` prints, with -v or with -json. */
#pragma once

#include "project/runners.h"

#define GO_TEST_FUNCTION "^func (?!TestMain\\b)((?:Test|Example|Fuzz)\\w*)\\("

/* Ids have the form "TestName (import/path)". */
void go_read_output(struct test_report *out, struct span lines, struct fileset *files);
