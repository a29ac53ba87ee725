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

/* How many tests sort before one with this id and outcome. */
static size_t count_before(const struct test_report *report, const char *id, unsigned outcome)
{
	size_t low = 0, high = report->tests.len;

	while (low < high) {
		size_t middle = (low + high) / 2;
		int order = strcmp(report->tests.items[middle].id, id);

		if (order < 0 || (order == 0 && report->tests.items[middle].outcome < outcome))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

size_t test_report_had(const struct test_report *report, const char *id, enum test_outcome outcome)
{
	return count_before(report, id, outcome + 1) - count_before(report, id, outcome);
}

bool test_report_has_failure(const struct test_report *report)
{
	EACH(test, &report->tests)
		if (test->outcome == TEST_FAILED &&
		    (streq(test->id, TEST_UNNAMED) || !test_report_had(report, test->id, TEST_PASSED)))
			return true;
	return false;
}

void test_report_to_json(cJSON *json, const struct test_report *report)
{
	json_add_bool(json, "counted", report->counted);
	json_add_text(json, "decisive_line", report->decisive_line);
	cJSON *tests = json_add_array(json, "tests");

	EACH(test, &report->tests) {
		cJSON *item = json_add_object(tests, NULL);

		json_add_text(item, "id", test->id);
		json_add_text(item, "file", test->file);
		json_add_number(item, "outcome", test->outcome);
	}
}

void test_report_from_json(struct test_report *out, const cJSON *json)
{
	const cJSON *tests = json_get(json, "tests"), *test;

	out->counted = json_is_true(json, "counted");
	out->decisive_line = xstrdup(json_text(json, "decisive_line"));
	cJSON_ArrayForEach(test, tests)
		if (json_text(test, "id"))
			test_report_add(out, json_text(test, "id"), json_text(test, "file"),
					(enum test_outcome)json_int(test, "outcome", TEST_SKIPPED));
	test_report_sort(out);
}
