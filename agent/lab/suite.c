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

struct test_counts suite_counts(const struct suite_result *result)
{
	const struct test_report *report = &result->report;

	return (struct test_counts){report->counted, test_report_count(report, TEST_PASSED),
				    test_report_count(report, TEST_FAILED),
				    test_report_count(report, TEST_SKIPPED)};
}

void suite_add_run(struct evidence *runs, const char *gate, const char *tree,
		   const struct suite_result *result)
{
	evidence_add(runs, gate, tree, result->status, buf_span(&result->output), NULL);
}

size_t suite_had(const struct suite_result *result, const char *id, enum test_outcome outcome)
{
	return test_report_had(&result->report, id, outcome);
}

size_t suite_has(const struct suite_result *result, const char *id)
{
	return suite_had(result, id, TEST_PASSED) + suite_had(result, id, TEST_FAILED) +
	       suite_had(result, id, TEST_SKIPPED);
}

void suite_release(struct suite *suite)
{
	for (size_t side = 0; side < COUNT(suite->sides); side++) {
		suite_result_release(&suite->sides[side].first);
		suite_result_release(&suite->sides[side].retry);
	}
}

const char *suite_command_on(const struct suite *suite, enum side side)
{
	const char *own = suite->options->own_command;

	if (own)
		return *own ? own : NULL;
	return lab_stack(suite->options->lab, suite->project, side)->test;
}

const char *suite_command(const struct suite *suite)
{
	return suite_command_on(suite, SIDE_HEAD);
}

const char *suite_folder(const struct suite *suite)
{
	return suite->options->own_command ? "" : suite->project->root;
}

struct trial suite_trial(const struct suite *suite, enum side side, const char *command)
{
	return (struct trial){.purpose = "suite",
			      .side = side,
			      .project = suite->options->own_command ? NULL : suite->project,
			      .command = command,
			      .output_limit = SUITE_OUTPUT_LIMIT,
			      .timeout = suite->options->timeout};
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

	if (lab_project_ready(suite->options->lab, suite->project, side, err) < 0)
		return -1;
	AUTO_FREE char *command =
		edits ? commit_first(edits, suite_command(suite)) : xstrdup(suite_command_on(suite, side));
	struct trial trial = suite_trial(suite, side, command);

	trial.edits = edits;
	trial.with_fix = edits && side == SIDE_HEAD;
	suite_result_release(out);
	if (!command) {
		out->status = 127;
		buf_puts(&out->output, "base has no suite");
		return 0;
	}
	if (lab_run_tests(suite->options->lab, &trial, &result, &out->report, err) < 0)
		return -1;
	out->status = result.status;
	out->timed_out = result.timed_out;
	out->denials = result.denials;
	out->seconds = result.seconds;
	out->short_of_coverage = regex_test(buf_span(&result.output), COVERAGE_SHORTFALL);
	/* A little under the limit on evidence, so that it is not cut a second time. */
	text_clip(&out->output, buf_span(&result.output), EVIDENCE_LIMIT - 100);
	return 0;
}

static bool load_green(struct suite_result *out, const char *path)
{
	AUTO_JSON *json = NULL;

	if (json_load(&json, path, SUITE_FORMAT, &(struct error){0}) < 0)
		return false;
	out->seconds = json_number(json, "seconds", 0);
	test_report_from_json(&out->report, json);
	return true;
}

static void save_green(const char *path, const struct suite_result *result)
{
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", SUITE_FORMAT);
	json_add_number(json, "seconds", result->seconds);
	test_report_to_json(json, &result->report);
	json_save(path, json, &(struct error){0});
}

/*
 * Only a green head is remembered between reviews. Whatever can block a push is run afresh: if the calendar
 * broke the suite, yesterday's green base must not put the blame on today's change.
 */
static int learn_head(struct suite *suite, struct remembered_suite *head, struct error *err)
{
	const struct suite_options *options = suite->options;
	const char *root = suite_folder(suite);
	struct trial trial = suite_trial(suite, SIDE_HEAD, suite_command(suite));
	struct digest key;

	if (lab_key(&key, options->lab, &trial, err) < 0)
		return -1;
	AUTO_FREE char *green =
		cache_path("suites/%s/%s/%s.json", options->repo_key, key.hex, options->environment_key);

	if (!options->no_cache && load_green(&head->first, green))
		return 0;
	observer_progress(options->observer, "running the suite%s%s on head", *root ? " of " : "", root);
	if (suite_run(suite, SIDE_HEAD, NULL, &head->first, err) < 0)
		return -1;
	if (suite_is_green(&head->first)) {
		save_green(green, &head->first);
		return 0;
	}
	if (options->no_retry)
		return 0;
	if (suite_run(suite, SIDE_HEAD, NULL, &head->retry, err) < 0)
		return -1;
	if (suite_is_green(&head->retry)) {
		observer_notice(options->observer, "the suite is flaky: on head it failed, then passed");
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
