#include "agent/review/conclude.h"

#include "agent/lab/meter.h"
#include "agent/loop/challenge.h"
#include "agent/referee/clean.h"
#include "agent/referee/combine.h"
#include "agent/referee/proof.h"
#include "agent/referee/regression.h"
#include "agent/referee/twins.h"
#include "util/parallel.h"

/* A fix that turns the suite green is the suite's bug, under a better name, and replaces its finding. */
static void explain_suite(struct record *record, bool combination_mends_suite)
{
	struct finding *suite = regression_finding(record);
	bool explained = false;

	if (!suite)
		return;
	EACH(finding, &record->findings) {
		bool stands = finding->judgement.verdict == VERDICT_CONFIRMED;
		bool is_combined = stands && !finding->dismissal.id && finding->fix.len && !finding->separate;

		if (finding == suite ||
		    !((stands && finding->judgement.mends_suite) || (is_combined && combination_mends_suite)))
			continue;
		explained = true;
		finding->severity = SEVERITY_HIGH;
		if (suite->dismissal.id && finding->judgement.mends_suite)
			finding_dismiss(finding, &suite->dismissal);
	}
	if (!explained)
		return;
	findings_remove(&record->findings, suite);
	record->suite_state = SUITE_BROKEN;
}

static bool share_a_site(const struct finding *a, const struct finding *b)
{
	EACH(site, &a->fix_lines.sites)
		if (strvec_has(&b->fix_lines.sites, *site))
			return true;
	return false;
}

static bool have_the_same_cause(const struct finding *a, const struct finding *b)
{
	return share_a_site(a, b) ||
	       (!a->fix_lines.sites.len && !b->fix_lines.sites.len && streq(a->path, b->path));
}

/*
 * The suite's finding is named by the tests that fail or, if it names none, by head's tree. So another bug
 * may get a dismissed name, and a dismissed bug a new one. The lines that a revert mends tell which it is.
 */
static int name_suite_by_cause(const struct referee *referee, const struct findings *dismissals,
			       bool *searched, struct error *err)
{
	struct finding *suite = regression_finding(referee->record);
	const struct finding *namesake = suite ? findings_find(dismissals, suite->id) : NULL;
	bool names_no_test = suite && !referee->record->newly_failing.len;
	AUTO_STRVEC facts = {0};

	*searched = namesake != NULL;
	EACH(dismissed, dismissals)
		*searched |= names_no_test && dismissed->source == SOURCE_SUITE;
	if (!suite || !*searched)
		return 0;
	int status = regression_find_fix(referee, suite, err);

	if (namesake && !have_the_same_cause(suite, namesake)) {
		strvec_push_all(&facts, STRINGS(suite->id, suite->path));
		strvec_push_all(&facts, strvec_strings(&suite->fix_lines.sites));
		finding_name(suite, strvec_strings(&facts));
	}
	EACH(dismissed, dismissals)
		if (names_no_test && dismissed->source == SOURCE_SUITE && share_a_site(suite, dismissed))
			memcpy(suite->id, dismissed->id, sizeof(suite->id));
	return status;
}

static int make_patch(const struct referee *referee, bool searched, struct error *err)
{
	struct record *record = referee->record;
	bool mends_suite = false;

	/* By single fixes first, so that the combination is credited only if it takes several. */
	explain_suite(record, false);
	record_sort(record);
	if (combine_verified(referee, &mends_suite, err) < 0)
		return -1;
	if (searched)
		return 0;
	explain_suite(record, mends_suite);
	struct finding *suite = regression_finding(record);

	if (!suite)
		return 0;
	if (regression_find_fix(referee, suite, err) < 0)
		return -1;
	return suite->fix.len ? combine_verified(referee, &mends_suite, err) : 0;
}

/* The gates never measure a proof, since it could then fail only because it was measured. */
static void measure_proofs(const struct referee *referee)
{
	struct meter *meter = referee->suites->options.meter;
	AUTO_FINDINGS findings = {0};

	record_copy_findings(referee->record, SOURCE_MODEL, &findings);
	EACH(finding, &findings) {
		struct proof_run run = {.gate = "coverage", .side = SIDE_HEAD, .meter = meter};
		enum proof_outcome outcome;
		AUTO_COVERAGE so_far = {0};

		meter_result(&so_far, meter);
		if (meter && finding_is_proven(finding) && (!so_far.known || so_far.missed.len))
			proof_run(referee, finding, &run, &outcome, &(struct error){0});
	}
}

static void study_proofs(void *context)
{
	measure_proofs(context);
	combine_try_proofs(context);
}

/* Works on copies, since the suite's comparison may still be writing to the record. */
static void sift_findings(struct session *session, struct findings *dismissals, const struct loop *challenger)
{
	const struct referee *referee = &session->referee;
	struct record *record = session->record;
	AUTO_FINDINGS findings = {0};
	struct error err;

	record_copy_findings(record, SOURCE_MODEL, &findings);
	if (twins_merge(referee, &findings, &err) < 0)
		record_fail(record, "%s", err.message);
	if (twins_dismiss(referee, &findings, dismissals, &err) < 0)
		record_fail(record, "%s", err.message);
	if (challenger->challenges && challenge_run(challenger, &findings, &err) < 0) {
		observer_notice(&session->observer,
				"the challenge could not be made, so the verdicts stand: %s", err.message);
		if (err.kind == ERROR_HALTED)
			record_fail(record, "%s", err.message);
	}
	record_replace_findings(record, SOURCE_MODEL, &findings);
}

void review_decide_findings(struct session *session, struct findings *dismissals,
			    const struct loop *challenger)
{
	struct referee *referee = &session->referee;
	struct task studying;
	struct error err;

	task_start(&studying, study_proofs, referee);
	sift_findings(session, dismissals, challenger);
	if (referee_await_tests(referee, INFINITY, NULL, &err) < 0)
		record_fail(session->record, "%s", err.message);
	referee_end_tests(referee);
	combine_run_ahead(referee);
	task_wait(&studying);
}

void review_conclude(struct session *session, const struct findings *dismissals)
{
	const struct referee *referee = &session->referee;
	struct record *record = session->record;
	struct error err;
	bool searched;

	meter_result(&record->coverage, referee->suites->options.meter);
	if (name_suite_by_cause(referee, dismissals, &searched, &err) < 0)
		record_fail(record, "%s", err.message);
	twins_dismiss_by_id(&record->findings, dismissals);
	record_update(record, combine_unverified);
	if (make_patch(referee, searched, &err) < 0)
		record_fail(record, "%s", err.message);
	regression_give_up(referee);
	clean_check_suites(referee);
	clean_check_claims(record);
}
