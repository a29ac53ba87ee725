#include "agent/referee/clean.h"

#include "project/file_kind.h"
#include "project/untested.h"

#define REMEDY                                                                                               \
	"name the suite with --test (assay.test) and what it needs with --setup, or say that there is none with --test ''"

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

void clean_check_suite(const struct referee *referee, bool own_command)
{
	const struct suite_result *head = &referee->suite->sides[SIDE_HEAD].first;
	struct record *record = referee->record;
	bool ran = record->suite_state != SUITE_NOT_RUN;
	bool green = record->suite_state == SUITE_PASSES;
	AUTO_STRVEC paths = {0};
	AUTO_UNTESTED untested = {0};
	struct error err;

	EACH(file, &referee->change->files)
		if (!path_is_prose(file->path))
			strvec_push(&paths, file->path);
	if (record->reason || !paths.len || suite_found_a_bug(record) || record->suite_state == SUITE_FLAKY ||
	    (own_command && !suite_command(referee->suite)))
		return;
	int found = untested_find(&untested, referee->repo, &referee->range->tree[SIDE_HEAD], &paths,
				  lab_stack(referee->lab, SIDE_HEAD), ran ? &head->report : NULL, green,
				  own_command, &err);
	struct span said = ran && !record->tests.passed ? last_words(head) : span_of("");

	if (found < 0)
		record_fail(record, "%s", err.message);
	else if (found)
		record_fail(record,
			    "the changed %s code%s%s has tests, such as %s, but none of them %s; " REMEDY
			    "%s%.*s",
			    untested.language, *untested.root ? " in " : "", untested.root,
			    untested.test_file, ran && !record->tests.passed ? "passed" : "was run",
			    said.len ? ". The suite said:\n" : "", SPAN_ARGS(said));
	else if (ran && !green && !record->tests.passed && (!record->tests.known || record->tests.failed))
		record_fail(
			record,
			"the suite fails on base and head and no test passed, so it checked nothing; " REMEDY
			". It said:\n%.*s",
			SPAN_ARGS(said));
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
