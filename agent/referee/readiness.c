#include "agent/referee/readiness.h"

#include "agent/lab/test_run.h"
#include "project/file_kind.h"
#include "project/language.h"
#include "project/suite_steps.h"

#define SPOILT_FILES 10000
#define NO_LANGUAGE_ACCEPTS "@@ ) ( assay has spoilt this file\n"

/* A project's sources, as edits that make its tests unreadable, and as others that empty its product. */
struct spoiling {
	struct edits tests, product;
	bool runs_own_steps; /* the suite calls a script or a rule of the repository's */
};

static void spoiling_release(struct spoiling *spoiling)
{
	edits_release(&spoiling->tests);
	edits_release(&spoiling->product);
}

void readiness_release(struct readiness *readiness)
{
	free(readiness->words);
	free(readiness->output);
	*readiness = (struct readiness){0};
}

static int conclude(struct readiness *out, enum readiness_state state, char *words)
{
	out->state = state;
	replace(&out->words, words);
	return 0;
}

static int spoil(struct spoiling *out, const struct referee *referee, const struct suite *suite,
		 struct error *err)
{
	AUTO_FILESET files = {0};
	AUTO_SUITE_STEPS steps = {0};

	if (lab_files(referee->lab, SIDE_HEAD, &files, err) < 0)
		return -1;
	suite_steps_find(&steps, &files, suite_command(suite));
	out->runs_own_steps = steps.scripts.len || steps.rules.len;
	EACH(path, &files.paths) {
		bool is_step = strvec_has(&steps.scripts, *path), is_test = is_step || path_is_test(*path);
		struct edits *edits = is_test ? &out->tests : &out->product;

		if (!(is_step || (language_of(*path) && folder_holds(suite_folder(suite), *path))) ||
		    edits->len == SPOILT_FILES)
			continue;
		struct edit *edit = PUSH(edits);

		*edit = (struct edit){xstrdup(*path), .after = {true, .executable = true}};
		buf_puts(&edit->after.bytes, is_test ? NO_LANGUAGE_ACCEPTS : "");
	}
	return 0;
}

/* Returns 1 if the suite does as well with the edits as it did without, else 0 or -1. */
static int passes_regardless(const struct suite *suite, const struct edits *edits, struct error *err)
{
	struct trial trial = suite_trial(suite, SIDE_HEAD, suite_command(suite));
	const struct test_report *sound = &suite->sides[SIDE_HEAD].first.report;
	AUTO_SANDBOX_RESULT result = {0};
	AUTO_TEST_REPORT report = {0};

	trial.edits = edits;
	if (lab_run_tests(suite->options->lab, &trial, &result, &report, err) < 0)
		return -1;
	return !result.status && !result.timed_out &&
	       test_report_count(&report, TEST_PASSED) >= test_report_count(sound, TEST_PASSED);
}

/*
 * A compiler or a linter also minds spoilt files, so a command that counts nothing must at least be the
 * project's.
 */
static bool is_only_a_tool(const struct spoiling *spoiling, const struct suite *suite)
{
	const struct language *language = suite->project->language;

	return !suite->sides[SIDE_HEAD].first.report.counted && !spoiling->runs_own_steps &&
	       (!spoiling->tests.len || (language && language->runner_call));
}

static int doubt_suite(struct readiness *out, const struct referee *referee, const struct suite *suite,
		       struct error *err)
{
	AUTO(spoiling_release) struct spoiling spoiling = {0};

	observer_progress(referee->observer, "checking that the suite can fail");
	if (spoil(&spoiling, referee, suite, err) < 0)
		return -1;
	if (is_only_a_tool(&spoiling, suite))
		return conclude(out, UNREADY_NOT_A_TEST,
				xstrdup("its command exits 0, but runs no test that can be seen"));
	/* Some projects keep every test inside the product's files. */
	int ignores_tests = spoiling.tests.len ? passes_regardless(suite, &spoiling.tests, err) : 0;
	int ignores_product =
		!ignores_tests && spoiling.product.len ? passes_regardless(suite, &spoiling.product, err) : 0;

	if (ignores_tests < 0 || ignores_product < 0)
		return -1;
	if (!ignores_tests && !ignores_product)
		return 0;
	return conclude(
		out, UNREADY_NOT_A_TEST,
		xformat("its command runs no real test, since it passes even when %s",
			ignores_tests ? "every test file is unreadable" : "every source file is empty"));
}

static int judge_run(struct readiness *out, const struct suite *suite, const struct suite_result *head)
{
	const struct test_counts *tests = &out->tests;
	const char *line = head->report.decisive_line;
	AUTO_STRVEC failed = {0};
	AUTO_BUF names = {0};

	out->tests = suite_counts(head);
	if (suite_is_green(head) && (tests->passed || !tests->known))
		return conclude(out, READY,
				tests->known
					? xformat("%zu test%s passed, %zu skipped", tests->passed,
						  plural(tests->passed), tests->skipped)
					: xstrdup("its suite passed, though its tests cannot be counted"));
	if (!suite->project->has_tests && !tests->failed && !tests->skipped && tests->known)
		return conclude(out, READY_NO_TESTS, xstrdup("it has no tests"));
	out->output = xstrdup(buf_text(&head->output));
	if (head->timed_out)
		return conclude(out, UNREADY_TOO_SLOW,
				xformat("its suite had not ended after %.0f s", head->seconds));
	if (!tests->passed)
		return conclude(out, UNREADY_NO_PASS,
				xformat("no test passed%s%s", line ? ": " : "", line ? line : ""));
	EACH(test, &head->report.tests)
		if (test->outcome == TEST_FAILED)
			strvec_push(&failed, test->id);
	suite_list_tests(&names, &failed);
	return conclude(out, UNREADY_FAILURES,
			xformat("%zu test%s passed, but the suite failed: %s", tests->passed,
				plural(tests->passed),
				names.len ? buf_text(&names)
				: line	  ? line
					  : "it exited with an error"));
}

static int try_project(struct readiness *out, const struct referee *referee, const struct project *project,
		       bool doubt, struct error *err)
{
	const char *problem = lab_stack(referee->lab, project, SIDE_HEAD)->problem;
	const struct suite_result *head;

	if (problem)
		return conclude(out, UNREADY_SETUP, xstrdup(problem));
	if (lab_project_ready(referee->lab, project, SIDE_HEAD, err) < 0)
		return -1;
	EACH(each, &referee->suites->in_use) {
		if ((*each)->project != project)
			continue;
		if (suite_on(*each, SIDE_HEAD, &head, err) < 0)
			return -1;
		judge_run(out, *each, head);
		return out->state == READY && (doubt || !head->report.counted)
			       ? doubt_suite(out, referee, *each, err)
			       : 0;
	}
	if (project->has_tests && !lab_test_is_given(referee->lab, project))
		return conclude(out, UNREADY_NO_SUITE,
				xstrdup("it has tests, but no command that runs them is known"));
	return conclude(out, READY_NO_TESTS, xstrdup("it has no suite of its own"));
}

int readiness_try(struct readiness *out, const struct referee *referee, const struct project *project,
		  bool doubt, struct error *err)
{
	if (try_project(out, referee, project, doubt, err) == 0)
		return 0;
	return err->kind == ERROR_HALTED ? -1 : conclude(out, UNREADY_SETUP, xstrdup(err->message));
}
