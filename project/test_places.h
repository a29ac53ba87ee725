/* project/test_places.h: turns a runner's word for where a test is into a file of the tree. */
#pragma once

#include "project/language.h"
#include "project/runners.h"

/*
 * Each test's `file` holds what its runner said: a path from anywhere, or a dotted name such as
 * pkg.mod.Class. Where it is NULL, the id may begin with a path. Afterwards it is a path in the tree, or
 * NULL.
 */
void test_places_resolve(struct test_report *report, const struct language *language,
			 const struct runner_traces *traces, const struct fileset *files);
