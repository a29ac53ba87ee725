#include "agent/lab/suite.h"

#include "agent/lab/meter.h"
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
				    test_report_count(report, TEST_SKIPPED), result->narrowed};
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

void suite_start(struct suite *suite, const struct suite_options *options, const struct project *project,
		 struct suite *whole)
{
	*suite = (struct suite){options, project, whole ? whole : suite,
				.sides = {{PTHREAD_MUTEX_INITIALIZER}, {PTHREAD_MUTEX_INITIALIZER}},
				.decider = suite};
}

bool suite_is_narrowed(const struct suite *suite)
{
	return suite->whole != suite;
}

void suite_release(struct suite *suite)
{
	affected_release(&suite->selection);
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
			      .timeout = suite->options->timeout,
			      .is_suite = true};
}

static struct trial own_trial(const struct suite *suite, enum side side)
{
	const char *narrowed = suite->selection.command;
	struct trial trial = suite_trial(suite, side, narrowed ? narrowed : suite_command_on(suite, side));

	trial.script = suite->selection.script;
	if (suite_is_narrowed(suite))
		trial.purpose = "affected tests";
	return trial;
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

static int run_trial(struct suite *suite, const struct trial *trial, struct suite_result *out,
		     struct error *err)
{
	AUTO_SANDBOX_RESULT result = {0};

	suite_result_release(out);
	out->narrowed = suite_is_narrowed(suite);
	if (suite->selection.reach == REACH_NONE) {
		out->report.counted = true;
		return 0;
	}
	if (lab_project_ready(suite->options->lab, suite->project, trial->side, err) < 0)
		return -1;
	if (!trial->command) {
		out->status = 127;
		buf_puts(&out->output, "base has no suite");
		return 0;
	}
	if (lab_run_tests(suite->options->lab, trial, &result, &out->report, err) < 0)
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

static int run_with(struct suite *suite, enum side side, const struct edits *edits, const struct halt *halt,
		    struct suite_result *out, struct error *err)
{
	struct trial trial = own_trial(suite, edits ? SIDE_HEAD : side);
	AUTO_FREE char *command = edits ? commit_first(edits, trial.command) : xstrdup(trial.command);

	trial.side = side;
	trial.command = command;
	trial.edits = edits;
	trial.with_fix = edits && side == SIDE_HEAD;
	trial.halt = halt;
	return run_trial(suite, &trial, out, err);
}

int suite_run(struct suite *suite, enum side side, const struct edits *edits, struct suite_result *out,
	      struct error *err)
{
	return run_with(suite, side, edits, NULL, out, err);
}

int suite_run_fix(struct suite *suite, const struct edits *fix, const struct halt *halt,
		  struct suite_result *out, struct error *err)
{
	return run_with(suite, SIDE_HEAD, fix, halt, out, err);
}

/*
 * Only a green head is remembered between reviews. Whatever can block a push is run afresh: if the calendar
 * broke the suite, yesterday's green base must not put the blame on today's change.
 */
static int find_green_path(char **out, const struct suite *suite, struct error *err)
{
	const struct suite_options *options = suite->options;
	struct trial trial = own_trial(suite, SIDE_HEAD);
	struct digest key;

	if (lab_key(&key, options->lab, &trial, err) < 0)
		return -1;
	*out = cache_path("suites/%s/%s/%s.json", options->repo_key, key.hex, options->environment_key);
	return 0;
}

static bool load_green(struct suite *suite, const char *path)
{
	struct suite_result *result = &suite->sides[SIDE_HEAD].first;
	AUTO_JSON *json = NULL;

	if (suite->options->no_cache || json_load(&json, path, SUITE_FORMAT, &(struct error){0}) < 0)
		return false;
	if (suite->options->meter && !meter_add_json(suite->options->meter, json))
		return false;
	result->narrowed = suite_is_narrowed(suite);
	result->seconds = json_number(json, "seconds", 0);
	test_report_from_json(&result->report, json);
	return true;
}

static void save_green(const struct suite *suite, const char *path)
{
	const struct suite_result *result = &suite->sides[SIDE_HEAD].first;
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", SUITE_FORMAT);
	json_add_number(json, "seconds", result->seconds);
	test_report_to_json(json, &result->report);
	meter_to_json(json, suite->options->meter);
	json_save(path, json, &(struct error){0});
}

static bool fail_alike(const struct suite_result *a, const struct suite_result *b)
{
	EACH(test, &a->report.tests)
		if (test->outcome == TEST_FAILED && !suite_had(b, test->id, TEST_FAILED))
			return false;
	return a->status == b->status && a->report.tests.len == b->report.tests.len;
}

/* Head's first run was red. If it was measured, it counts only when a plain run fails in the same way. */
static int retry_head(struct suite *suite, bool measured, struct error *err)
{
	struct remembered_suite *head = &suite->sides[SIDE_HEAD];

	if (suite_run(suite, SIDE_HEAD, NULL, &head->retry, err) < 0)
		return -1;
	if (suite_is_green(&head->retry))
		observer_notice(suite->options->observer,
				"the suite is flaky%s: on head it failed, then passed",
				measured ? ", or measuring its coverage upsets it" : "");
	else if (!measured || fail_alike(&head->first, &head->retry))
		return 0;
	if (measured)
		meter_distrust(suite->options->meter, suite->project);
	suite_result_release(&head->first);
	head->first = TAKE(head->retry);
	return suite_is_green(&head->first) ? 0 : retry_head(suite, false, err);
}

static int learn_head(struct suite *suite, struct error *err)
{
	const struct suite_options *options = suite->options;
	struct suite_result *first = &suite->sides[SIDE_HEAD].first;
	const char *root = suite_folder(suite);
	struct trial trial = own_trial(suite, SIDE_HEAD);
	AUTO_FREE char *green = NULL;

	if (suite->selection.reach == REACH_NONE)
		return run_trial(suite, &trial, first, err);
	if (find_green_path(&green, suite, err) < 0)
		return -1;
	if (load_green(suite, green))
		return 0;
	observer_progress(options->observer, "running the %s%s%s on head", trial.purpose, *root ? " of " : "",
			  root);
	trial.meter = options->meter;
	if (run_trial(suite, &trial, first, err) < 0)
		return -1;
	if (!suite_is_green(first))
		return options->no_retry ? 0 : retry_head(suite, trial.meter != NULL, err);
	if (!first->report.exited_early)
		save_green(suite, green);
	return 0;
}

int suite_on(struct suite *suite, enum side side, const struct suite_result **out, struct error *err)
{
	struct remembered_suite *own = &suite->sides[side];
	LOCKED(&own->mutex);

	*out = &own->first;
	if (own->known)
		return 0;
	int status =
		side == SIDE_HEAD ? learn_head(suite, err) : suite_run(suite, side, NULL, &own->first, err);

	own->known = status == 0;
	return status;
}

const struct suite_result *suite_known_on_head(const struct suite *suite)
{
	return suite->sides[SIDE_HEAD].known ? &suite->sides[SIDE_HEAD].first : NULL;
}

bool suite_recall(struct suite *suite)
{
	struct remembered_suite *head = &suite->sides[SIDE_HEAD];
	AUTO_FREE char *green = NULL;

	/* Whoever holds the lock is running it, which may take long. */
	if (pthread_mutex_trylock(&head->mutex) != 0)
		return false;
	if (!head->known)
		head->known =
			find_green_path(&green, suite, &(struct error){0}) == 0 && load_green(suite, green);
	pthread_mutex_unlock(&head->mutex);
	return head->known && suite_is_green(&head->first);
}

void suite_list_tests(struct buf *out, const struct strvec *names)
{
	for (size_t i = 0; i < MIN(names->len, NAMES_LISTED); i++)
		buf_printf(out, "%s%.*s", i ? ", " : "", SPAN_ARGS(text_head(span_of(names->items[i]), 150)));
	if (names->len > NAMES_LISTED)
		buf_printf(out, " and %zu more", names->len - NAMES_LISTED);
}
