/* project/languages/python_tests.h: the reports of pytest and unittest, which Django's runner shares. */
#pragma once

#include "project/runners.h"

void pytest_ask(struct buf *script, struct fileset *files, const char *command);
bool pytest_read_report(struct test_report *out, struct span xml);
void unittest_read_output(struct test_report *out, struct span lines, struct fileset *files);

/* Appends the test classes and test functions at the top level of a source. */
void python_gather_tests(struct buf *out, struct span source);
