#include "agent/review/conclude.h"

#include "agent/loop/challenge.h"
#include "agent/referee/combine.h"
#include "agent/referee/regression.h"
#include "agent/referee/twins.h"

static struct finding *suite_finding(const struct findings *findings)
{
	EACH(finding, findings)
		if (finding->source == SOURCE_SUITE)
			return finding;
	return NULL;
}

/* A fix that turns the suite green is the suite's bug, under a better name. Returns whether there is one. */
static bool explain_suite(struct findings *findings, bool combination_mends_suite)
{
	struct finding *suite = suite_finding(findings);
	bool explained = false;

	if (!suite)
		return true;
	EACH(finding, findings) {
		bool stands = finding_verdict(finding) == VERDICT_CONFIRMED ||
			      finding_verdict(finding) == VERDICT_DISMISSED;
		bool in_combination = finding_verdict(finding) == VERDICT_CONFIRMED && finding->fix.len &&
				      !finding->separate;

		if (finding == suite || !((stands && finding->judgement.mends_suite) ||
					  (in_combination && combination_mends_suite)))
			continue;
		explained = true;
		finding->severity = SEVERITY_HIGH;
		if (finding_verdict(suite) == VERDICT_DISMISSED && finding->judgement.mends_suite)
			finding_dismiss(finding, &suite->dismissal);
	}
	if (explained)
		findings_remove(findings, suite);
	return explained;
}

static int make_patch(struct session *session, const struct change *change, struct error *err)
{
	struct record *record = session->record;
	bool mends_suite = false;

	/* By single fixes first, so that the combination is credited only if it takes several. */
	explain_suite(&record->findings, false);
	record_sort(record);
	if (combine_verified(&session->referee, &mends_suite, err) < 0)
		return -1;
	if (explain_suite(&record->findings, mends_suite))
		return 0;
	struct finding *suite = suite_finding(&record->findings);

	if (finding_verdict(suite) != VERDICT_CONFIRMED)
		return 0;
	if (regression_find_fix(&session->referee, change, suite, err) < 0)
		return -1;
	return suite->fix.len ? combine_verified(&session->referee, &mends_suite, err) : 0;
}

void review_conclude(struct session *session, const struct change *change, struct findings *dismissals,
		     const struct loop *challenger)
{
	struct record *record = session->record;
	struct error err;

	if (twins_merge(&session->referee, &record->findings, &err) < 0)
		record_fail(record, "%s", err.message);
	if (twins_dismiss(&session->referee, &record->findings, dismissals, &err) < 0)
		record_fail(record, "%s", err.message);
	if (challenger && challenge_run(challenger, change, &err) < 0) {
		observer_notice(&session->observer,
				"the challenge could not be made, so the verdicts stand: %s", err.message);
		if (err.kind == ERROR_HALTED)
			record_fail(record, "%s", err.message);
	}
	record_update(record, combine_unverified);
	if (make_patch(session, change, &err) < 0)
		record_fail(record, "%s", err.message);
}
