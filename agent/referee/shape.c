#include "agent/referee/shape.h"

#include "patch/patch.h"
#include "project/file_kind.h"
#include "project/test_edits.h"

struct tree_source {
	struct repo *repo;
	const struct oid *tree;
};

static int read_tree(void *context, const char *path, struct content *out, struct error *err)
{
	const struct tree_source *source = context;

	return repo_read(source->repo, out, source->tree, path, err);
}

int shape_plan(struct edits *out, struct repo *repo, const struct oid *tree, const char *patch,
	       struct error *err)
{
	struct tree_source source = {repo, tree};

	return v4a_plan(out, span_of(patch), &(struct patch_source){read_tree, &source}, err);
}

static int refuse_echo(const char *where, struct error *err)
{
	return error_set(
		err, ERROR_INPUT,
		"failure_text occurs in %s, so a traceback could echo it. Quote what only the bug makes "
		"appear: have the proof print the actual value after a label (\"got \" + value), and quote "
		"label and wrong value together",
		where);
}

int shape_check_proof(const struct finding *finding, struct lab *lab, struct error *err)
{
	const struct lab_options *options = lab_options(lab);
	const struct oid *head = &options->range->tree[SIDE_HEAD];
	struct span failure = span_of(finding->failure_text);

	if (!span_trim(span_of(finding->test_command)).len)
		return error_set(err, ERROR_INPUT,
				 "test_command is empty; give the command that runs the proof");
	if (!span_trim(failure).len)
		return error_set(err, ERROR_INPUT,
				 "failure_text is empty; quote the wrong value or the error");
	if (span_has(span_of(finding->test_command), failure))
		return refuse_echo("test_command", err);
	EACH(file, &finding->proof) {
		AUTO_CONTENT existing = {0};

		if (repo_read(options->repo, &existing, head, file->path, err) < 0)
			return -1;
		if (existing.exists)
			return error_set(err, ERROR_INPUT,
					 "%s exists, and a proof only adds files; choose a new name",
					 file->path);
		if (span_has(buf_span(&file->after.bytes), failure) || span_has(span_of(file->path), failure))
			return refuse_echo(file->path, err);
	}
	return 0;
}

int shape_check_fix(struct finding *finding, struct lab *lab, struct error *err)
{
	const struct lab_options *options = lab_options(lab);
	const struct oid *head = &options->range->tree[SIDE_HEAD];
	bool changes_code = false;

	edits_release(&finding->fix);
	if (shape_plan(&finding->fix, options->repo, head, finding->patch, err) < 0)
		return error_set(err, err->kind, "the fix does not apply to head: %s", err->message);
	EACH(edit, &finding->fix) {
		if (edits_find(&finding->proof, edit->path))
			return error_set(err, ERROR_INPUT,
					 "the fix edits %s, which is part of the proof; keep them apart",
					 edit->path);
		if (edit_changes_tests(edit, lab_stack(lab, SIDE_HEAD)->test))
			return error_set(
				err, ERROR_INPUT,
				"the fix changes tests or their configuration in %s; fix the code alone, and "
				"put new tests in test_files",
				edit->path);
		changes_code |= !path_is_prose(edit->path);
	}
	if (!changes_code)
		return error_set(err, ERROR_INPUT,
				 "the fix changes %s; it must change the code that misbehaves",
				 finding->fix.len ? "only prose" : "nothing");
	return 0;
}
