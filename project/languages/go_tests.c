/*
 * GOFLAGS asks for -v and not for -json, which would also change the output of `go list`, `go env` and `go
 * vet`. Go makes its JSON from these same lines.
 */
#include "project/languages/go_tests.h"

#include "project/languages/go_modules.h"
#include "util/json.h"
#include "util/regex.h"

static const char *const verdicts[] = {
	[TEST_PASSED] = "PASS", [TEST_FAILED] = "FAIL", [TEST_SKIPPED] = "SKIP"};
static const char *const actions[] = {
	[TEST_PASSED] = "pass", [TEST_FAILED] = "fail", [TEST_SKIPPED] = "skip"};

/*
 * Adds the tests of a package that has ended. One that failed with no test to blame did not build, or
 * crashed.
 */
static void end_package(struct test_report *out, struct test_report *tests, const char *package, bool failed)
{
	if (failed && !test_report_count(tests, TEST_FAILED))
		test_report_add(out, package, NULL, TEST_FAILED);
	EACH(test, &tests->tests)
		replace(&test->id, xformat("%s (%s)", test->id, package));
	test_report_move(out, tests);
	out->counted = true;
}

/* Each package's lines come together, and its name comes last. */
static void read_text(struct test_report *out, struct span lines)
{
	AUTO_REGEX *result =
		regex_of("--- (?:PASS|FAIL|SKIP): \\S+(?= \\([\\d.]+s\\)$)|^(?:ok  |FAIL|\\?   )\\t\\S+");
	AUTO_TEST_REPORT tests = {0};
	struct span found;

	for (size_t at = 0; regex_next(result, lines, &at, &found) > 0;) {
		bool is_test = span_eat(&found, "--- ");
		AUTO_FREE char *verdict = span_dup(span_head(found, strlen("PASS")));
		AUTO_FREE char *name = span_dup(span_trim(span_skip(found, strlen("PASS:"))));

		if (is_test)
			test_report_add(&tests, name, NULL,
					(enum test_outcome)name_index(verdicts, COUNT(verdicts), verdict));
		else
			end_package(out, &tests, name, streq(verdict, "FAIL"));
	}
	test_report_move(out, &tests);
}

static void read_events(struct test_report *out, struct span lines)
{
	AUTO_STRVEC blamed = {0};

	for (struct span line; span_next_line(&lines, &line);) {
		AUTO_JSON *event = NULL;

		if (!span_starts(line, "{\"Time\":") || json_parse(&event, line, &(struct error){0}) < 0)
			continue;
		const char *package = json_text(event, "Package"), *test = json_text(event, "Test");
		int outcome = name_index(actions, COUNT(actions), json_text(event, "Action"));

		if (!package || outcome < 0)
			continue;
		AUTO_FREE char *id = test ? xformat("%s (%s)", test, package) : xstrdup(package);

		out->counted = true;
		if (test || (outcome == TEST_FAILED && !strvec_has(&blamed, package)))
			test_report_add(out, id, NULL, (enum test_outcome)outcome);
		if (outcome == TEST_FAILED)
			strvec_push(&blamed, package);
	}
}

/* Go names no files, so this lists each test function of the tree under the id that it would have. */
static void list_functions(struct test_report *out, struct fileset *files)
{
	AUTO_STRVEC paths = {0};

	fileset_find(&paths, files, "[^/\\n]*_test\\.go");
	EACH(path, &paths) {
		AUTO_FREE char *package = go_package_of(files, *path);
		AUTO_STRVEC names = {0};

		if (package)
			regex_all(&names, fileset_read(files, *path), GO_TEST_FUNCTION);
		EACH(name, &names) {
			AUTO_FREE char *id = xformat("%s (%s)", *name, package);

			test_report_add(out, id, *path, TEST_PASSED);
		}
	}
	test_report_sort(out);
}

static int compare_id(const void *id, const void *test)
{
	return strcmp(id, ((const struct test_case *)test)->id);
}

static void find_files(struct test_report *report, struct fileset *files)
{
	AUTO_TEST_REPORT functions = {0};

	list_functions(&functions, files);
	for (size_t i = 0; functions.tests.len && i < report->tests.len; i++) {
		struct test_case *test = &report->tests.items[i];
		/* A subtest is named Function/title, and has no spaces. */
		AUTO_FREE char *id = xformat("%.*s%s", (int)strcspn(test->id, "/ "), test->id,
					     test->id + strcspn(test->id, " "));
		const struct test_case *function = bsearch(id, functions.tests.items, functions.tests.len,
							   sizeof(*function), compare_id);

		test->file = function ? xstrdup(function->file) : NULL;
	}
}

void go_read_output(struct test_report *out, struct span lines, struct fileset *files)
{
	read_text(out, lines);
	read_events(out, lines);
	if (out->tests.len)
		find_files(out, files);
}
