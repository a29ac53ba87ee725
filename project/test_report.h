/* project/test_report.h: which tests a run of a suite ran, and how each one ended. */
#pragma once

#include "util/json.h"

enum test_outcome {
	TEST_PASSED,
	TEST_FAILED,
	TEST_SKIPPED,
};

/* The id of each test that a runner counted without naming it. */
#define TEST_UNNAMED "(unnamed test)"

/* The most tests that a runner's own count is believed about, since each one takes memory. */
#define TEST_COUNT_LIMIT ((size_t)500000)

struct test_case {
	char *id;
	char *file; /* a path in the tree, or NULL if unknown */
	enum test_outcome outcome;
};

/* All zero is the report of a command that called no runner that we know. */
struct test_report {
	ARRAY(struct test_case) tests; /* sorted by id; ids may repeat */
	bool counted;		       /* a runner that we know reported, even if it ran no test */
	bool exited_early;	       /* or it was called, and ended with status 0 before it could */
	/* The runner's own line that best says why nothing passed or why it failed; or NULL. */
	char *decisive_line;
};

#define AUTO_TEST_REPORT AUTO(test_report_release) struct test_report

void test_report_release(struct test_report *report);
size_t test_report_count(const struct test_report *report, enum test_outcome outcome);

/* Appends a test, with copies of `id` and of `file`, which may be NULL. Sort the report afterwards. */
void test_report_add(struct test_report *report, const char *id, const char *file, enum test_outcome outcome);
void test_report_sort(struct test_report *report);

/* Appends unnamed tests until `total` have that outcome. */
void test_report_fill(struct test_report *report, enum test_outcome outcome, size_t total);

/* Appends the tests of `from`, and releases it. */
void test_report_move(struct test_report *report, struct test_report *from);

/* How many tests of a sorted report have this id and outcome. */
size_t test_report_had(const struct test_report *report, const char *id, enum test_outcome outcome);

/* Whether some test failed and never passed: a runner that retries reports a test as doing both. */
bool test_report_has_failure(const struct test_report *report);

/* These write members of an object, and read them into an empty report. */
void test_report_to_json(cJSON *json, const struct test_report *report);
void test_report_from_json(struct test_report *out, const cJSON *json);
