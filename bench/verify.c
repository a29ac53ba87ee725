#include "bench/verify.h"

#include "bench/score.h"

/* A review of a case whose suite ran no test would be incomplete, whatever the model did. */
static int verify_head(struct suites *suites, struct error *err)
{
	EACH(suite, &suites->in_use) {
		AUTO_SUITE_RESULT result = {0};

		if (suite_run(*suite, SIDE_HEAD, NULL, &result, err) < 0)
			return -1;
		const struct test_report *report = &result.report;

		if (!suite_is_green(&result))
			return error_set(err, ERROR_INPUT, "the suite fails on head%s%s",
					 report->decisive_line ? ": " : "",
					 report->decisive_line ? report->decisive_line : "");
		if (report->counted && !test_report_count(report, TEST_PASSED))
			return error_set(err, ERROR_INPUT, "the suite runs no test on head");
	}
	return 0;
}

/* Returns 1 if the check passes on base, 0 if it does not, or -1. */
static int verify_bug(struct scorer *scorer, const struct bug *bug, const struct edits *fix,
		      struct error *err)
{
	int passes = fix->len ? suites_pass(&scorer->session.suites, SIDE_HEAD, fix, err) : 1;
	int status;

	if (!passes)
		return error_set(err, ERROR_INPUT, "the suite fails with the reference fix for %s",
				 bug->name);
	if (passes < 0 || scorer_check(scorer, bug, SIDE_BASE, &(struct edits){0}, &status, err) < 0)
		return -1;
	return status == 0;
}

int case_verify(const struct bench_case *source, const struct request *user, size_t *regressions,
		struct error *err)
{
	AUTO(cache_discard) struct cache_entry scratch = {0};
	AUTO(case_repo_release) struct case_repo case_repo = {0};
	AUTO_SCORER scorer = {0};

	*regressions = 0;
	if (cache_scratch(&scratch, err) < 0 || case_repo_build(&case_repo, source, scratch.path, err) < 0 ||
	    scorer_open(&scorer, &case_repo, user, err) < 0 || scorer_vet(&scorer, err) < 0 ||
	    verify_head(&scorer.session.suites, err) < 0)
		return -1;
	for (size_t i = 0; i < source->bugs.len; i++) {
		int is_new = verify_bug(&scorer, &source->bugs.items[i], &case_repo.fixes.items[i], err);

		if (is_new < 0)
			return -1;
		*regressions += (size_t)is_new;
	}
	return 0;
}
