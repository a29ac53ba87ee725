/* project/junit.h: reads JUnit XML, which most test runners can write. */
#pragma once

#include "project/test_report.h"

/* The attributes of a <testcase>; "" for one that it lacks. */
struct junit_case {
	const char *name, *class_name, *file;
};

/* Returns the id of a test, for the caller to free. */
typedef char *junit_namer(const struct junit_case *test);

/* Appends the tests, each with its file or else its class as `file`. False unless `xml` is a whole report. */
bool junit_read_named(struct test_report *out, struct span xml, junit_namer *namer);

/* The same, with ids of the form class.name. */
bool junit_read(struct test_report *out, struct span xml);
