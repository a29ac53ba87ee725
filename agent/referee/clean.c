#include "agent/referee/clean.h"

#include "project/file_kind.h"

#define REMEDY                                                                                               \
	"name the suite with --test (assay.test) and what it needs with --setup, or say that there is none with --test ''. " INIT_HINT

static struct span last_words(const struct suite_result *head)
{
	if (head->report.decisive_line)
		return span_of(head->report.decisive_line);
	return command_run_excerpt(&(struct command_run){.output = (char *)buf_text(&head->output)}, NULL, 3);
}

/* A test that fails on head and passes with a revert or a fix shows that the suite does run. */
static bool suite_found_a_bug(const struct record *record)
{
	EACH(finding, &record->findings)
		if (finding->judgement.mends_suite)
			return true;
	return record->suite_state == SUITE_BROKEN;
}

/* `suite` is NULL for the changes that no suite answers for. */
static void check_suite(const struct referee *referee, const struct suite *suite, const struct strvec *paths)
{
	static const struct suite_result not_run;
	const struct suite_result *head = suite ? &suite->decider->sides[SIDE_HEAD].first : &not_run;
	const char *root = suite ? suite_folder(suite) : "";
	bool none_passed = suite && !test_report_count(&head->report, TEST_PASSED);
	struct span said = none_passed ? last_words(head) : span_of("");
	AUTO_UNTESTED untested = {0};
	struct error err;
	int found = suites_find_untested(&untested, referee->suites, suite, paths, &err);

	if (found < 0)
		record_fail(referee->record, "%s", err.message);
	else if (found)
		record_fail(referee->record,
			    "the changed %s code%s%s has tests, such as %s, but none of them %s; " REMEDY
			    "%s%.*s",
			    untested.language, *untested.root ? " in " : "", untested.root,
			    untested.test_file, none_passed ? "passed" : "was run",
			    said.len ? " The suite said:\n" : "", SPAN_ARGS(said));
	else if (none_passed && !suite_is_green(head) &&
		 (!head->report.counted || test_report_count(&head->report, TEST_FAILED)))
		record_fail(
			referee->record,
			"the suite%s%s fails on base and head and no test passed, so it checked nothing; " REMEDY
			" It said:\n%.*s",
			*root ? " of " : "", root, SPAN_ARGS(said));
}

void clean_check_suites(const struct referee *referee)
{
	struct record *record = referee->record;
	AUTO_STRVEC paths = {0};
	struct error err;

	EACH(file, &referee->change->files)
		if (!path_is_prose(file->path))
			strvec_push(&paths, file->path);
	if (lab_check_proofs(referee->lab, &err) < 0)
		record_fail(record, "%s", err.message);
	if (record->reason || !paths.len || suite_found_a_bug(record))
		return;
	if (referee->needs_counted_tests && !record->tests.passed)
		record_fail(
			record,
			"the change has altered how it must be run: base's suite checks nothing on head, and no test is known "
			"to pass in the one that the newer .assay names. If that is meant, give the new commands with --test and --setup");
	EACH(suite, &referee->suites->in_use)
		if ((*suite)->state != SUITE_FLAKY &&
		    !selection_was_empty(&(*suite)->decider->sides[SIDE_HEAD].first))
			check_suite(referee, *suite, &paths);
	check_suite(referee, NULL, &paths);
}

void clean_check_claims(struct record *record)
{
	EACH(finding, &record->findings)
		if (finding_verdict(finding) == VERDICT_UNJUDGED)
			record_fail(
				record,
				"the claim \"%s\" could not be tried: %s. Review again, with a higher --test-timeout if it ran out of time or else with another --model",
				finding->title,
				finding_reason(finding) ? finding_reason(finding) : "the review ended first");
}
