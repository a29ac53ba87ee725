#include "agent/lab/suite.h"

#include "agent/lab/obstacle.h"
#include "util/parallel.h"
#include "util/regex.h"
#include "util/text.h"

#define SUITE_FORMAT 1
#define SUITE_OUTPUT_LIMIT (16 * MIB)
#define NAMES_LISTED 5

/* As nyc, c8, jest, vitest, coverage.py and pytest-cov put it. */
#define COVERAGE_SHORTFALL                                                                                   \
	"(?i)coverage.{0,60}(?:does not meet|threshold.{0,40}not met|not reached|is less than fail-under)"

void suite_result_release(struct suite_result *result)
{
	strvec_release(&result->passed);
	strvec_release(&result->failed);
	strvec_release(&result->obstacles);
	buf_release(&result->output);
	*result = (struct suite_result){0};
}

bool suite_is_green(const struct suite_result *result)
{
	return result->status == 0 && !result->timed_out;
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

void suite_ruling_release(struct suite_ruling *ruling)
{
	replace(&ruling->broken, NULL);
}

const char *suite_command(const struct suite *suite)
{
	return lab_stack(suite->lab, SIDE_HEAD)->test;
}

int suite_run(struct suite *suite, enum side side, const struct edits *edits, struct suite_result *out,
	      struct error *err)
{
	AUTO_SANDBOX_RESULT result = {0};

	if (lab_ready(suite->lab, side, err) < 0)
		return -1;
	struct trial trial = {.purpose = "suite",
			      .side = side,
			      .command = lab_stack(suite->lab, side)->test,
			      .with_fix = edits != NULL,
			      .edits = edits,
			      .output_limit = SUITE_OUTPUT_LIMIT,
			      .timeout = suite->timeout};

	suite_result_release(out);
	if (!trial.command) {
		out->status = 127;
		buf_puts(&out->output, "base has no suite");
		return 0;
	}
	if (lab_run(suite->lab, &trial, &result, err) < 0)
		return -1;
	*out = (struct suite_result){
		.status = result.status, .timed_out = result.timed_out, .seconds = result.seconds};
	AUTO_REGEX *shortfall = regex_of(COVERAGE_SHORTFALL);

	out->short_of_coverage = regex_matches(shortfall, buf_span(&result.output));
	stack_test_results(&out->passed, &out->failed, buf_span(&result.output));
	if (side == SIDE_BASE || !suite_is_green(out))
		obstacles_find(&out->obstacles, buf_span(&result.output));
	text_clip(&out->output, buf_span(&result.output),
		  EVIDENCE_LIMIT - 100); /* so as not to be cut twice */
	return 0;
}

static char *green_path(const struct suite *suite)
{
	return cache_path("suites/%s/%s/green.json", suite->repo_key,
			  lab_key(suite->lab, SIDE_HEAD, suite_command(suite)).hex);
}

static bool load_green(const struct suite *suite, struct suite_result *out)
{
	AUTO_FREE char *path = green_path(suite);
	AUTO_JSON *json = NULL;

	if (suite->no_cache || json_load(&json, path, SUITE_FORMAT, &(struct error){0}) < 0)
		return false;
	out->seconds = json_number(json, "seconds", 0);
	json_get_strings(&out->passed, json, "passed");
	strvec_sort(&out->passed);
	return true;
}

static void save_green(const struct suite *suite, const struct suite_result *result)
{
	AUTO_FREE char *path = green_path(suite);
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", SUITE_FORMAT);
	json_add_number(json, "seconds", result->seconds);
	json_add_strings(json, "passed", &result->passed);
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

/* Several tests may share a name, so each name in `after` is matched with only one in `before`. */
void suite_lost_tests(struct strvec *out, const struct suite_result *before, const struct suite_result *after)
{
	size_t at = 0;

	EACH(name, &before->passed) {
		while (at < after->passed.len && strcmp(after->passed.items[at], *name) < 0)
			at++;
		if (at < after->passed.len && streq(after->passed.items[at], *name))
			at++;
		else
			strvec_push(out, *name);
	}
}

void suite_list_tests(struct buf *out, const struct strvec *names)
{
	for (size_t i = 0; i < MIN(names->len, NAMES_LISTED); i++)
		buf_printf(out, "%s%.*s", i ? ", " : "", SPAN_ARGS(text_head(span_of(names->items[i]), 150)));
	if (names->len > NAMES_LISTED)
		buf_printf(out, " and %zu more", names->len - NAMES_LISTED);
}

/*
 * A crash on head hides the tests after it, so base speaks for those. But the change may have removed them:
 * one that is merely missing counts only if base was green and the fix leaves the suite red.
 */
static void find_losses(struct strvec *lost, const struct suite_result *base, const struct suite_result *head,
			const struct suite_result *fixed)
{
	AUTO_STRVEC since_base = {0};

	suite_lost_tests(lost, head, fixed);
	suite_lost_tests(&since_base, base, fixed);
	EACH(name, &since_base) {
		bool head_ran_it =
			strvec_sorted_has(&head->passed, *name) || strvec_sorted_has(&head->failed, *name);
		bool failed = strvec_sorted_has(&fixed->failed, *name);

		if (!head_ran_it && (failed || (suite_is_green(base) && !suite_is_green(fixed))))
			strvec_push(lost, *name);
	}
}

/* A fix may not bring tests, so the lines that it adds can pull coverage under a threshold. */
static bool lacks_only_coverage(const struct suite_result *head, const struct suite_result *fixed)
{
	AUTO_STRVEC lost = {0};

	suite_lost_tests(&lost, head, fixed);
	return fixed->short_of_coverage && !fixed->timed_out && head->passed.len && !lost.len &&
	       !fixed->failed.len;
}

/* NULL if nothing broke. `base` is NULL when head is green, since only a red head needs it. */
static char *what_broke(const struct suite_result *base, const struct suite_result *head,
			const struct suite_result *fixed)
{
	AUTO_STRVEC lost = {0};
	AUTO_BUF names = {0};

	if (!base && (suite_is_green(fixed) || lacks_only_coverage(head, fixed)))
		return NULL;
	if (base)
		find_losses(&lost, base, head, fixed);
	suite_list_tests(&names, base ? &lost : &fixed->failed);
	if (names.len)
		return xformat("the fix breaks %s", buf_text(&names));
	return base ? NULL : xstrdup("the suite passes on head, and fails with the fix");
}

int suite_judge_fix(struct suite *suite, const struct edits *fix, struct suite_ruling *out,
		    struct evidence *runs, struct error *err)
{
	const struct suite_result *head, *base = NULL;
	AUTO_SUITE_RESULT fixed = {0};

	if (!suite_command(suite))
		return 0;
	if (suite_on(suite, SIDE_HEAD, &head, err) < 0 ||
	    (!suite_is_green(head) && suite_on(suite, SIDE_BASE, &base, err) < 0))
		return -1;
	for (int attempt = 0; attempt < 2 && (!attempt || out->broken); attempt++) {
		if (suite_run(suite, SIDE_HEAD, fix, &fixed, err) < 0)
			return -1;
		replace(&out->broken, what_broke(base, head, &fixed));
	}
	out->mended = base && suite_is_green(&fixed);
	out->checked = !base || out->mended || head->passed.len || base->passed.len;
	evidence_add(runs, "suite", "head+fix", fixed.status, buf_span(&fixed.output), NULL);
	return 0;
}
