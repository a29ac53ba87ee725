/* cli/apply.c: `assay apply`. */
#include "agent/review/apply.h"
#include "cli/command.h"
#include "cli/commit.h"
#include "cli/console.h"
#include "cli/stored.h"
#include "patch/disk.h"
#include "patch/patch.h"
#include "util/file.h"
#include "util/text.h"

struct job {
	bool check, with_tests, commit;
	struct repo *repo; /* only if it is needed */
	char *root;
	struct record record;	 /* empty for a patch from a file */
	struct finding *finding; /* NULL: the combined fix */
	struct edits edits;
};

static void job_release(struct job *job)
{
	edits_release(&job->edits);
	record_release(&job->record);
	free(job->root);
	repo_release(&job->repo);
}

static int refuse(const struct error *err)
{
	console_say("%s%s", err->message, err->kind == ERROR_INPUT ? "\nNothing was changed." : "");
	return EXIT_BLOCKED;
}

/* This and the next return an exit status. */
static int plan_file(struct job *job, const char *path)
{
	AUTO_BUF patch = {0};
	struct error err;

	if (job->with_tests)
		return usage_error("--with-tests needs a review's fix, since a patch has no proof");
	job->root = getcwd(NULL, 0);
	if (!job->root)
		job->root = xstrdup(".");
	if ((job->commit && repo_open(&job->repo, NULL, &err) < 0) ||
	    (streq(path, "-") ? fd_read_all(&patch, STDIN_FILENO, "the patch", PATCH_LIMIT, &err)
			      : file_read(&patch, path, PATCH_LIMIT, &err)) < 0)
		return console_fail(&err, EXIT_USAGE);
	return apply_plan_patch(&job->edits, job->root, buf_span(&patch), &err) < 0 ? refuse(&err)
										    : EXIT_CLEAN;
}

static int check_offer(const struct job *job, struct error *err)
{
	const struct record *record = &job->record;

	if (job->finding && !finding_patch(job->finding))
		return error_set(err, ERROR_INPUT, "%s is %s, and has no verified fix", job->finding->id,
				 verdict_names[finding_verdict(job->finding)]);
	if (!job->finding && !record->patch)
		return error_set(
			err, ERROR_INPUT, "the review of %s%s%.10s has no fix to apply; see `assay show`",
			record->branch ? record->branch : "", record->branch ? " at " : "", record->head);
	return 0;
}

static int plan_stored(struct job *job, const char *name)
{
	struct error err;

	if (repo_open(&job->repo, NULL, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	if (stored_either(&job->record, &job->finding, job->repo, name, &err) < 0)
		return console_fail(&err, name ? EXIT_USAGE : EXIT_BLOCKED);
	job->root = xstrdup(repo_root(job->repo));
	if (check_offer(job, &err) < 0)
		return refuse(&err);
	if (apply_plan_fix(&job->edits, job->repo, &job->record, job->finding, &err) < 0)
		return refuse(&err);
	EACH(finding, &job->record.findings)
		if (job->with_tests && apply_includes(finding, job->finding) &&
		    apply_plan_proof(&job->edits, job->root, finding, &err) < 0)
			return refuse(&err);
	return EXIT_CLEAN;
}

static char *commit_message(const struct job *job)
{
	AUTO_BUF list = {0};
	AUTO_BUF title = {0};
	size_t count = 0;

	EACH(finding, &job->record.findings) {
		if (!apply_includes(finding, job->finding))
			continue;
		count++;
		buf_set_len(&title, 0);
		text_one_line(&title, span_of(finding->title));
		buf_printf(&list, "- %s (%s)\n", buf_text(&title), finding->id);
	}
	if (!count)
		return xstrdup("Apply a patch");
	if (count == 1 && title.len <= 67)
		return xformat("Fix: %s\n\nConfirmed by assay:\n%s", buf_text(&title), buf_text(&list));
	return xformat("Fix %zu bug%s\n\nConfirmed by assay:\n%s", count, plural(count), buf_text(&list));
}

static char letter_of(const struct edit *edit)
{
	if (!edit->before.exists)
		return 'A';
	return edit->after.exists ? 'M' : 'D';
}

static void list_edits(struct buf *out, const struct job *job)
{
	EACH(edit, &job->edits) {
		buf_printf(out, "  %c ", letter_of(edit));
		text_one_line(out, span_of(edit->path));
		buf_putc(out, '\n');
	}
}

static void list_findings(struct buf *out, const struct job *job)
{
	const char *verb = job->check ? "Would fix" : "Fixed";

	EACH(finding, &job->record.findings) {
		bool included = apply_includes(finding, job->finding);

		if (!included && finding_verdict(finding) != VERDICT_CONFIRMED)
			continue;
		if (!included && job->finding)
			continue;
		buf_printf(out, "%s %s: ", included ? verb : "Not fixed:", finding->id);
		text_one_line(out, span_of(finding->title));
		if (!included)
			buf_puts(out, finding_patch(finding) ? " (its fix conflicts with another)"
							     : " (it has no fix)");
		buf_putc(out, '\n');
	}
}

/* A merged fix is one patch, from which the part for a finding that fell afterwards cannot be taken out. */
static void list_doubts(struct buf *out, const struct job *job)
{
	bool has_merged = false;

	EACH(finding, &job->record.findings)
		has_merged |= finding->merged && apply_includes(finding, job->finding);
	EACH(finding, &job->record.findings) {
		enum verdict verdict = finding_verdict(finding);

		if (has_merged && (verdict == VERDICT_DISMISSED || verdict == VERDICT_DISPUTED))
			buf_printf(
				out,
				"This fix was merged from several, and may hold that of %s, which is %s.\n",
				finding->id, verdict_names[verdict]);
	}
}

/* Tells which proofs will not guard against their bugs from now on. */
static void list_proofs(struct buf *out, const struct job *job)
{
	EACH(finding, &job->record.findings) {
		if (!job->with_tests || !apply_includes(finding, job->finding))
			continue;
		if (finding->source != SOURCE_MODEL)
			buf_printf(out, "No test to keep for %s: the project's own commands show it.\n",
				   finding->id);
		else if (!finding->proof.len)
			buf_printf(out, "No test to keep for %s: its proof is only a command.\n",
				   finding->id);
		else if (finding->judgement.in_suite == MEMBERSHIP_NO)
			buf_printf(
				out,
				"No test to keep for %s: its proof is added, but is no test of the suite.\n",
				finding->id);
		else if (finding->judgement.in_suite == MEMBERSHIP_UNKNOWN)
			buf_printf(out, "The proof of %s is added, but the suite was not seen to run it.\n",
				   finding->id);
	}
}

static void report(const struct job *job)
{
	const char *done = job->commit ? "Committed" : "Changed";
	AUTO_BUF text = {0};

	list_findings(&text, job);
	list_doubts(&text, job);
	list_proofs(&text, job);
	buf_printf(&text, "%s %zu file%s:\n", job->check ? "Would change" : done, job->edits.len,
		   plural(job->edits.len));
	list_edits(&text, job);
	if (job->record.id && !job->check)
		buf_puts(&text, job->commit ? "Next: look it over with `git show`, and push.\n"
					    : "Next: look it over with `git diff`, commit, and push.\n");
	console_write(buf_span(&text));
}

static int carry_out(const struct job *job, struct error *err)
{
	AUTO_FREE char *message = commit_message(job);

	if (!job->edits.len)
		return error_set(err, ERROR_INPUT,
				 job->record.id ? "the fix is already applied; commit it, if you have not"
						: "the files already are as the patch would make them");
	if (job->commit && commit_check(job->repo, job->root, &job->edits, err) < 0)
		return -1;
	if (job->commit && job->record.id &&
	    apply_check_whole(&job->edits, job->repo, &job->record, job->finding, err) < 0)
		return -1;
	if (job->check)
		return 0;
	return job->commit ? commit_edits(job->repo, job->root, &job->edits, message, err)
			   : disk_apply(job->root, &job->edits, err);
}

/* What is neither there nor shaped like an id is taken for a file, whose error then says the most. */
static bool names_a_patch(const char *name)
{
	bool is_run_id = strchr(name, '-') && strspn(name, "0123456789") == 8 &&
			 !name[strspn(name, "0123456789abcdef-")];

	if (file_exists(name))
		return !stored_is_path(name);
	return !stored_is_finding(name) && !is_run_id;
}

static int run(const struct invocation *invocation)
{
	const char *name = invocation_operand(invocation, 0);
	AUTO(job_release)
	struct job job = {
		.check = invocation_option(invocation, "check"),
		.with_tests = invocation_option(invocation, "with-tests"),
		.commit = invocation_option(invocation, "commit"),
	};
	int status = name && names_a_patch(name) ? plan_file(&job, name) : plan_stored(&job, name);
	struct error err;

	if (status != EXIT_CLEAN)
		return status;
	if (carry_out(&job, &err) < 0)
		return refuse(&err);
	report(&job);
	return EXIT_CLEAN;
}

const struct command apply_command = {
	.name = "apply",
	.operands = "[FILE | - | FINDING | RUN]",
	.most_operands = 1,
	.summary = "apply the last review's fixes, or a V4A patch, to the work tree",
	.description = "Applies the verified fixes of the last review, of a run or of one finding at\n"
		       "the repository's root. A V4A patch from a file or stdin is applied in the\n"
		       "current folder, with or without git. All of it is applied, or nothing.\n"
		       "\n"
		       "Exits with 0 if it was applied, and with 1 if it was refused.",
	.options = (const struct option[]){{"check", NULL, "only say whether it would apply"},
					   {"with-tests", NULL, "add the proofs' test files too"},
					   {"commit", NULL, "commit what was changed, and nothing else"},
					   {0}},
	.run = run,
};
