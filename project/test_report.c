#include "project/test_report.h"

void test_report_release(struct test_report *report)
{
	EACH(test, &report->tests) {
		free(test->id);
		free(test->file);
	}
	free(report->tests.items);
	free(report->decisive_line);
	*report = (struct test_report){0};
}

size_t test_report_count(const struct test_report *report, enum test_outcome outcome)
{
	size_t count = 0;

	EACH(test, &report->tests)
		count += test->outcome == outcome;
	return count;
}

void test_report_add(struct test_report *report, const char *id, const char *file, enum test_outcome outcome)
{
	*PUSH(&report->tests) = (struct test_case){xstrdup(id), xstrdup(file), outcome};
	report->counted = true;
}

static int compare_tests(const void *left, const void *right)
{
	const struct test_case *a = left, *b = right;
	int order = strcmp(a->id, b->id);

	return order ? order : (int)a->outcome - (int)b->outcome;
}

void test_report_sort(struct test_report *report)
{
	if (report->tests.len)
		qsort(report->tests.items, report->tests.len, sizeof(struct test_case), compare_tests);
}

void test_report_fill(struct test_report *report, enum test_outcome outcome, size_t total)
{
	for (size_t count = test_report_count(report, outcome);
	     count < total && report->tests.len < TEST_COUNT_LIMIT; count++)
		test_report_add(report, TEST_UNNAMED, NULL, outcome);
}

void test_report_move(struct test_report *report, struct test_report *from)
{
	EACH(test, &from->tests)
		*PUSH(&report->tests) = TAKE(*test);
	report->counted |= from->counted;
	test_report_release(from);
}
