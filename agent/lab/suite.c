#include "agent/lab/suite.h"

#include "agent/lab/test_run.h"
#include "util/parallel.h"
#include "util/regex.h"
#include "util/text.h"

#define SUITE_FORMAT 1
#define SUITE_OUTPUT_LIMIT (16 * MIB)
#define NAMES_LISTED 5
#define COMMIT_LIMIT (64 * KIB) /* on the paths in the command that commits the edits */

/* As nyc, c8, jest, vitest, coverage.py and pytest-cov put it. */
#define COVERAGE_SHORTFALL                                                                                   \
	"(?i)coverage.{0,60}(?:does not meet|threshold.{0,40}not met|not reached|is less than fail-under)"

void suite_result_release(struct suite_result *result)
{
	test_report_release(&result->report);
	buf_release(&result->output);
	*result = (struct suite_result){0};
}

bool suite_is_green(const struct suite_result *result)
{
	return result->status == 0 && !result->timed_out;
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

size_t suite_had(const struct suite_result *result, const char *id, enum test_outcome outcome)
{
	return count_before(&result->report, id, outcome + 1) - count_before(&result->report, id, outcome);
}

size_t suite_has(const struct suite_result *result, const char *id)
{
	return suite_had(result, id, TEST_PASSED) + suite_had(result, id, TEST_FAILED) +
	       suite_had(result, id, TEST_SKIPPED);
}

int suite_status(int status, const struct test_report *report)
{
	const struct suite_result run = {.report = *report};

	/* A runner that retries reports a test as both failed and passed. */
	EACH(test, &report->tests)
		if (!status && test->outcome == TEST_FAILED &&
		    (streq(test->id, TEST_UNNAMED) || !suite_had(&run, test->id, TEST_PASSED)))
			status = 1;
	return status;
}

void suite_start(struct suite *suite)
{
	for (size_t side = 0; side < COUNT(suite->sides); side++)
		pthread_mutex_init(&suite->sides[side].mutex, NULL);
}

void suite_release(struct suite *suite)
{
	for (size_t side = 0; side < COUNT(suite->sides); side++) {
		suite_result_release(&suite->sides[side].first);
		suite_result_release(&suite->sides[side].retry);
	}
}

const char *suite_command(const struct suite *suite)
{
	return lab_stack(suite->lab, SIDE_HEAD)->test;
}

/* Some suites check that the work tree is clean, as it would be once the user had committed the edits. */
static char *commit_first(const struct edits *edits, const char *command)
{
	AUTO_BUF paths = {0};

	EACH(edit, edits) {
		buf_putc(&paths, ' ');
		text_shell_word(&paths, edit->path);
	}
	if (!paths.len || paths.len > COMMIT_LIMIT)
		return xstrdup(command);
	return xformat(
		"{ git --literal-pathspecs add -f --%s && git commit -qnm edits; } >/dev/null 2>&1\n%s",
		buf_text(&paths), command);
}

int suite_run(struct suite *suite, enum side side, const struct edits *edits, struct suite_result *out,
	      struct error *err)
{
	AUTO_SANDBOX_RESULT result = {0};

	if (lab_ready(suite->lab, side, err) < 0)
		return -1;
	AUTO_FREE char *command = edits ? commit_first(edits, suite_command(suite))
					: xstrdup(lab_stack(suite->lab, side)->test);
	struct trial trial = {.purpose = "suite",
			      .side = side,
			      .command = command,
			      .with_fix = edits && side == SIDE_HEAD,
			      .edits = edits,
			      .output_limit = SUITE_OUTPUT_LIMIT,
			      .timeout = suite->timeout};

	suite_result_release(out);
	if (!command) {
		out->status = 127;
		buf_puts(&out->output, "base has no suite");
		return 0;
	}
	if (lab_run_tests(suite->lab, &trial, &result, &out->report, err) < 0)
		return -1;
	out->status = suite_status(result.status, &out->report);
	out->timed_out = result.timed_out;
	out->denials = result.denials;
	out->seconds = result.seconds;
	out->short_of_coverage = regex_test(buf_span(&result.output), COVERAGE_SHORTFALL);
	/* A little under the limit on evidence, so that it is not cut a second time. */
	text_clip(&out->output, buf_span(&result.output), EVIDENCE_LIMIT - 100);
	return 0;
}

static char *green_path(const struct suite *suite)
{
	return cache_path("suites/%s/%s/%s.json", suite->repo_key,
			  lab_key(suite->lab, SIDE_HEAD, suite_command(suite)).hex, suite->environment_key);
}

static bool load_green(const struct suite *suite, struct suite_result *out)
{
	AUTO_FREE char *path = green_path(suite);
	AUTO_JSON *json = NULL;

	if (suite->no_cache || json_load(&json, path, SUITE_FORMAT, &(struct error){0}) < 0)
		return false;
	out->seconds = json_number(json, "seconds", 0);
	out->report.counted = json_is_true(json, "counted");
	const cJSON *tests = json_get(json, "tests"), *test;

	cJSON_ArrayForEach(test, tests)
		if (json_text(test, "id"))
			test_report_add(&out->report, json_text(test, "id"), json_text(test, "file"),
					(enum test_outcome)json_int(test, "outcome", TEST_SKIPPED));
	out->report.decisive_line = xstrdup(json_text(json, "decisive_line"));
	test_report_sort(&out->report);
	return true;
}

static void save_green(const struct suite *suite, const struct suite_result *result)
{
	AUTO_FREE char *path = green_path(suite);
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", SUITE_FORMAT);
	json_add_number(json, "seconds", result->seconds);
	json_add_bool(json, "counted", result->report.counted);
	json_add_text(json, "decisive_line", result->report.decisive_line);
	cJSON *tests = json_add_array(json, "tests");

	EACH(test, &result->report.tests) {
		cJSON *item = json_add_object(tests, NULL);

		json_add_text(item, "id", test->id);
		json_add_text(item, "file", test->file);
		json_add_number(item, "outcome", test->outcome);
	}
	json_save(path, json, &(struct error){0});
}

/*
 * Only a green head is remembered between reviews. Whatever can block a push is run afresh: if the calendar
 * broke the suite, yesterday's green base must not put the blame on today's change.
 */
static int learn_head(struct suite *suite, struct remembered_suite *head, struct error *err)
{
	if (lab_ready(suite->lab, SIDE_HEAD, err) < 0)
		return -1;
	if (load_green(suite, &head->first))
		return 0;
	observer_progress(suite->observer, "running the suite on head");
	if (suite_run(suite, SIDE_HEAD, NULL, &head->first, err) < 0)
		return -1;
	if (suite_is_green(&head->first)) {
		save_green(suite, &head->first);
		return 0;
	}
	if (suite_run(suite, SIDE_HEAD, NULL, &head->retry, err) < 0)
		return -1;
	if (suite_is_green(&head->retry)) {
		observer_notice(suite->observer, "the suite is flaky: on head it failed, then passed");
		suite_result_release(&head->first);
		head->first = TAKE(head->retry);
	}
	return 0;
}

int suite_on(struct suite *suite, enum side side, const struct suite_result **out, struct error *err)
{
	struct remembered_suite *own = &suite->sides[side];
	LOCKED(&own->mutex);

	*out = &own->first;
	if (own->known)
		return 0;
	int status = side == SIDE_HEAD ? learn_head(suite, own, err)
				       : suite_run(suite, side, NULL, &own->first, err);

	own->known = status == 0;
	return status;
}

void suite_list_tests(struct buf *out, const struct strvec *names)
{
	for (size_t i = 0; i < MIN(names->len, NAMES_LISTED); i++)
		buf_printf(out, "%s%.*s", i ? ", " : "", SPAN_ARGS(text_head(span_of(names->items[i]), 150)));
	if (names->len > NAMES_LISTED)
		buf_printf(out, " and %zu more", names->len - NAMES_LISTED);
}
