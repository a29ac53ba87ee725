/* agent/referee/shape.c: the first gate, which reads a finding and runs nothing. */
#include "agent/referee/fix.h"
#include "agent/referee/gate.h"
#include "project/file_use.h"
#include "project/test_edits.h"

static enum gate_outcome check_proof(const struct referee *referee, struct finding *finding,
				     struct error *err)
{
	if (!span_trim(span_of(finding->test_command)).len)
		return gate_refuse(finding, "test_command is empty; give the command that runs the proof");
	if (!span_trim(span_of(finding->failure_text)).len)
		return gate_refuse(finding, "failure_text is empty; quote the wrong value or the error");
	EACH(file, &finding->proof) {
		AUTO_CONTENT existing = {0};

		if (repo_read(referee->repo, &existing, &referee->range->tree[SIDE_HEAD], file->path, err) <
		    0)
			return err->kind == ERROR_INPUT ? gate_refuse(finding, "%s", err->message)
							: OUTCOME_ERROR;
		if (existing.exists)
			return gate_refuse(finding,
					   "%s exists, and a proof only adds files; choose a new name",
					   file->path);
	}
	return OUTCOME_PASSED;
}

/* A carried finding's line may have moved, and its patch is one of ours. */
static int plan_fix(const struct referee *referee, struct finding *finding, struct error *err)
{
	const struct oid *head = &referee->range->tree[SIDE_HEAD];

	return finding->carried_from ? fix_plan(&finding->fix, referee->repo, head, finding->patch, err)
				     : fix_plan_submitted(finding, referee->repo, head, err);
}

static enum gate_outcome check_fix(const struct referee *referee, struct finding *finding, struct error *err)
{
	AUTO_FILESET head = {0};
	bool changes_code = false;

	if (fileset_open(&head, referee->repo, &referee->range->tree[SIDE_HEAD], err) < 0)
		return OUTCOME_ERROR;
	if (plan_fix(referee, finding, err) < 0)
		return err->kind == ERROR_INPUT
			       ? gate_refuse(finding, "the fix does not apply to head: %s", err->message)
			       : OUTCOME_ERROR;
	EACH(edit, &finding->fix) {
		if (edits_find(&finding->proof, edit->path))
			return gate_refuse(finding,
					   "the fix edits %s, which is part of the proof; keep them apart",
					   edit->path);
		if (edit_changes_tests(edit, &head, referee->suites->command))
			return gate_refuse(
				finding,
				"the fix changes tests or their configuration in %s; fix the code alone, and "
				"put new tests in test_files",
				edit->path);
		changes_code = changes_code || !file_is_prose(&head, edit->path);
	}
	if (fileset_check(&head, err) < 0)
		return OUTCOME_ERROR;
	if (!changes_code)
		return gate_refuse(finding, "the fix changes %s; it must change the code that misbehaves",
				   finding->fix.len ? "only prose" : "nothing");
	return OUTCOME_PASSED;
}

enum gate_outcome gate_shape(const struct referee *referee, struct finding *finding,
			     struct proof_series *series, struct error *err)
{
	/* A carried proof has passed this gate once, and the user may since have committed its files. */
	enum gate_outcome outcome =
		finding->carried_from ? OUTCOME_PASSED : check_proof(referee, finding, err);

	if (outcome == OUTCOME_PASSED)
		outcome = gate_excuse_old_fix(finding, check_fix(referee, finding, err));
	if (outcome == OUTCOME_PASSED)
		proof_series_begin(series, finding);
	return outcome;
}
