#include "bench/score.h"

#include "agent/referee/fix.h"
#include "agent/referee/proof.h"

int scorer_open(struct scorer *out, const struct case_repo *case_repo, const struct request *user,
		struct error *err)
{
	out->case_repo = case_repo;
	if (case_request_open(&out->case_request, case_repo, user, err) < 0)
		return -1;
	out->case_request.settings.deadline = 0; /* that is a limit on reviews */
	if (session_open(&out->session, &out->case_request.request, &out->unused, err) < 0)
		return -1;
	return session_open_lab(&out->session, err);
}

void scorer_release(struct scorer *scorer)
{
	session_release(&scorer->session);
	record_release(&scorer->unused);
	case_request_release(&scorer->case_request);
}

/* The check's files go on last, so that no fix can rewrite them. */
int scorer_check(struct scorer *scorer, const struct bug *bug, enum side side, const struct edits *fix,
		 int *status, struct error *err)
{
	AUTO_EDITS edits = {0};
	AUTO_SANDBOX_RESULT result = {0};
	struct trial trial = {.purpose = "check",
			      .side = side,
			      .command = bug->check_command,
			      .edits = &edits,
			      .timeout = scorer->case_request.settings.test_timeout};

	edits_add_all(&edits, fix);
	edits_add_all(&edits, &bug->check_files);
	/* A fix may put a file where the check needs a folder; that is a check not passed. */
	if (lab_run(scorer->session.lab, &trial, &result, err) < 0) {
		*status = -1;
		return err->kind == ERROR_INPUT ? 0 : -1;
	}
	*status = result.timed_out ? -1 : result.status;
	return 0;
}

static int vet_bug(struct scorer *scorer, const struct bug *bug, const struct edits *fix, struct error *err)
{
	int status;

	if (scorer_check(scorer, bug, SIDE_HEAD, &(struct edits){0}, &status, err) < 0)
		return -1;
	if (status == 0)
		return error_set(err, ERROR_INPUT, "the check for %s does not fail on head", bug->name);
	if (status_is_unrunnable(status))
		return error_set(err, ERROR_INPUT,
				 "the check for %s cannot run (exit status %d); install what `%s` needs",
				 bug->name, status, bug->check_command);
	if (!bug->fix && !bug->fixed_by)
		return 0;
	if (scorer_check(scorer, bug, SIDE_HEAD, fix, &status, err) < 0)
		return -1;
	if (status != 0)
		return error_set(err, ERROR_INPUT, "the check for %s fails even with its reference fix",
				 bug->name);
	return 0;
}

int scorer_vet(struct scorer *scorer, struct error *err)
{
	const struct case_repo *case_repo = scorer->case_repo;
	const char *problem = lab_problem(scorer->session.lab);

	if (problem)
		return error_set(err, ERROR_INPUT, "%s", problem);
	if (lab_ready(scorer->session.lab, SIDE_HEAD, err) < 0)
		return -1;
	for (size_t i = 0; i < case_repo->fixes.len; i++)
		if (vet_bug(scorer, &case_repo->source->bugs.items[i], &case_repo->fixes.items[i], err) < 0)
			return -1;
	return 0;
}

static int find_by_fix(struct scorer *scorer, const struct bug *bug, const struct findings *findings,
		       bool *found, struct error *err)
{
	EACH(finding, findings) {
		int status;

		if (*found || finding_verdict(finding) != VERDICT_CONFIRMED || !finding->fix.len)
			continue;
		if (scorer_check(scorer, bug, SIDE_HEAD, &finding->fix, &status, err) < 0)
			return -1;
		*found = status == 0;
	}
	return 0;
}

static int find_by_proof(struct scorer *scorer, const struct edits *reference,
			 const struct findings *findings, bool *found, struct error *err)
{
	EACH(finding, findings) {
		if (*found || !reference->len || finding_verdict(finding) != VERDICT_CONFIRMED ||
		    finding->source != SOURCE_MODEL || !*finding->test_command)
			continue;
		if (proof_passes_with(&scorer->session.referee, finding, reference, found, err) < 0)
			return -1;
	}
	return 0;
}

/* Gets the patch as a user would, from its text. It stays empty unless the suite passes with it. */
static int plan_combined(struct edits *out, struct scorer *scorer, const char *patch, struct error *err)
{
	struct session *session = &scorer->session;

	if (!patch)
		return 0;
	if (fix_plan(out, scorer->case_request.repo, &session->range.tree[SIDE_HEAD], patch, err) < 0)
		return -1;
	int passes = suites_pass(&session->suites, SIDE_HEAD, out, err);

	if (!passes)
		edits_release(out);
	return passes < 0 ? -1 : 0;
}

int scorer_judge(struct scorer *scorer, const struct record *record, struct result *out, struct error *err)
{
	const struct case_repo *case_repo = scorer->case_repo;
	AUTO_EDITS combined = {0};

	if (case_repo->fixes.len && plan_combined(&combined, scorer, record->patch, err) < 0) {
		if (err->kind != ERROR_INPUT)
			return -1;
		edits_release(&combined);
	}
	for (size_t i = 0; i < case_repo->fixes.len; i++) {
		const struct bug *bug = &case_repo->source->bugs.items[i];
		struct bug_score *score = PUSH(&out->bugs);
		int status = -1;

		score->name = xstrdup(bug->name);
		if (combined.len && scorer_check(scorer, bug, SIDE_HEAD, &combined, &status, err) < 0)
			return -1;
		/* What the fixes mend together was found, even if none does so alone. */
		score->found = score->fixed = status == 0;
		if (find_by_fix(scorer, bug, &record->findings, &score->found, err) < 0 ||
		    find_by_proof(scorer, &case_repo->fixes.items[i], &record->findings, &score->found, err) <
			    0)
			return -1;
	}
	return 0;
}
