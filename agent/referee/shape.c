/* agent/referee/shape.c: the first gate, which reads a finding and runs nothing. */
#include "agent/referee/fix.h"
#include "agent/referee/gate.h"
#include "project/file_use.h"
#include "project/test_edits.h"

static enum gate_outcome refuse_echo(struct finding *finding, const char *where)
{
	return gate_refuse(
		finding,
		"failure_text occurs in %s, so a traceback could echo it. Quote what only the bug makes "
		"appear: have the proof print the actual value after a label (\"got \" + value), and quote "
		"label and wrong value together",
		where);
}

static enum gate_outcome check_proof(const struct referee *referee, struct finding *finding,
				     struct error *err)
{
	struct span failure = span_of(finding->failure_text);

	if (!span_trim(span_of(finding->test_command)).len)
		return gate_refuse(finding, "test_command is empty; give the command that runs the proof");
	if (!span_trim(failure).len)
		return gate_refuse(finding, "failure_text is empty; quote the wrong value or the error");
	if (span_has(span_of(finding->test_command), failure))
		return refuse_echo(finding, "test_command");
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
		if (span_has(buf_span(&file->after.bytes), failure) || span_has(span_of(file->path), failure))
			return refuse_echo(finding, file->path);
	}
	return OUTCOME_PASSED;
}

static enum gate_outcome check_fix(const struct referee *referee, struct finding *finding, struct error *err)
{
	AUTO_FILESET head = {0};
	bool changes_code = false;

	if (fileset_open(&head, referee->repo, &referee->range->tree[SIDE_HEAD], err) < 0)
		return OUTCOME_ERROR;
	if (fix_plan(&finding->fix, referee->repo, &referee->range->tree[SIDE_HEAD], finding->patch, err) < 0)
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
