#include "agent/lab/build.h"

#include "project/language.h"

#define BUILD_OUTPUT_LIMIT (16 * KIB)

/* What the builds add to a job. */
struct supply {
	struct build_loan builds;
	struct buf prelude; /* the job's own and the trial's script come first */
	bool backdates_decoy;
};

static void supply_release(struct supply *supply)
{
	build_loan_release(&supply->builds);
	buf_release(&supply->prelude);
}

static void add_lines(struct buf *prelude, struct span lines)
{
	buf_end_line(prelude);
	buf_add(prelude, lines);
}

static void hash_edit(struct hasher *hasher, const struct edit *edit)
{
	const struct content *file = &edit->after;

	hasher_add_all(hasher, STRINGS(edit->path, !file->exists      ? "removed"
						   : file->executable ? "program"
								      : "file"));
	hasher_add(hasher, buf_span(&file->bytes));
}

static struct digest digest_of_edits(const struct edits *edits)
{
	struct hasher hasher = hasher_start();

	EACH(edit, edits)
		hash_edit(&hasher, edit);
	return hasher_finish(&hasher);
}

static void hash_unnoticed(struct hasher *hasher, const struct build_recipe *recipe,
			   const struct edits *edits, bool of_proof)
{
	EACH(edit, edits)
		if (!recipe->notices || !recipe->notices(edit, of_proof))
			hash_edit(hasher, edit);
}

/* The layers need no mention, since each set of them has a sandbox and a shelf of its own. */
static struct build_label label_of(const struct build_site *site, const struct language *language,
				   const struct build_request *request, const struct build_plan *plan)
{
	struct build_label label = {.tree = digest_of_edits(request->edits),
				    .merges = language->build->merges};
	struct hasher family = hasher_start();

	hasher_add_all(&family, STRINGS(language->name, side_name(site->trial->side)));
	hash_unnoticed(&family, language->build, request->edits, false);
	hash_unnoticed(&family, language->build, request->proof, true);
	label.family = hasher_finish(&family);
	if (plan->command.len)
		label.plan =
			digest_of_all(STRINGS(label.family.hex, digest_of_edits(&plan->edits).hex,
					      digest_of_all(site->job->env).hex,
					      buf_text(&site->place->prelude), buf_text(&plan->command)));
	return label;
}

static int make(const struct build_site *site, const struct build_label *label, const struct build_plan *plan,
		struct sandbox_build build, struct error *err)
{
	struct build_shelf *shelf = &site->guest->shelf;
	AUTO_BUILD_LOAN start = {shelf};
	AUTO_STRVEC unwanted = {0};
	AUTO_SANDBOX_RESULT result = {0};
	struct trial trial = {.purpose = "build",
			      .side = site->trial->side,
			      .with_fix = site->trial->with_fix && plan->edits.len,
			      .command = buf_text(&plan->command)};
	struct sandbox_job job = *site->job;

	build_shelf_lend(&start, label);
	build_shelf_unwanted(&unwanted, shelf);
	build.discard = strvec_strings(&unwanted);
	job.command = trial.command;
	job.edits = &plan->edits;
	job.decoy = NULL;
	job.watched = job.collect = NULL;
	job.output_limit = BUILD_OUTPUT_LIMIT;
	job.is_long = false; /* a proof may be waiting for it, whichever trial makes it */
	job.builds = strvec_strings(&start.names);
	job.build = build;
	int status = sandbox_run(site->guest->sandbox, &job, &result, err);

	build_shelf_settle(shelf, build.name, result.build_size, status < 0 && err->kind == ERROR_HALTED);
	if (status < 0)
		return err->kind == ERROR_INPUT ? 0 : -1;
	lab_log_result(site->lab, &trial, &result);
	return 0;
}

static int provide_for(struct supply *supply, const struct build_site *site, const struct language *language,
		       const struct build_request *request, struct error *err)
{
	AUTO_BUILD_PLAN plan = {0};
	struct sandbox_build build = {.outputs = language->build->outputs};
	struct build_loan *loan = &supply->builds;
	size_t before = loan->names.len;

	if (!language->build->plan(&plan, request) || fileset_check(request->files, &(struct error){0}) < 0)
		return 0;
	struct build_label label = label_of(site, language, request, &plan);

	/* The lab's own halt ends the build that this may wait for. */
	if (build_shelf_claim(&build.name, loan->shelf, &label, site->trial->halt, err) < 0 ||
	    (build.name && make(site, &label, &plan, build, err) < 0))
		return -1;
	build_shelf_lend(loan, &label);
	if (loan->names.len == before)
		return 0;
	add_lines(&supply->prelude, buf_span(&plan.script));
	supply->backdates_decoy |= plan.backdates_decoy;
	return 0;
}

static void part_edits(struct edits *own, struct edits *proof, const struct build_site *site)
{
	EACH(edit, site->job->edits) {
		bool of_proof = site->trial->proof && edits_find(site->trial->proof, edit->path);

		edits_add_all(of_proof ? proof : own, &(struct edits){edit, 1});
	}
}

static int provide(struct supply *supply, const struct build_site *site, struct error *err)
{
	const struct trial *trial = site->trial;
	AUTO_FILESET files = {0};
	AUTO_EDITS edits = {0};
	AUTO_EDITS proof = {0};
	struct build_request request = {.files = &files,
					.top = SANDBOX_REPO,
					.command = trial->command,
					.edits = &edits,
					.proof = &proof,
					.decoy = site->job->decoy,
					.is_suite = trial->is_suite,
					.is_repeated = trial->proof && !trial->runs_once && !trial->meter};

	/* A scratch workspace keeps what it compiles anyway, and its files may be anything by now. */
	if (trial->scratch)
		return 0;
	part_edits(&edits, &proof, site);
	for (const struct language *const *language = languages; *language; language++) {
		AUTO_STACKS stacks = {0};

		EACH(stack, &site->place->in_shell)
			if ((*stack)->language == *language)
				*PUSH(&stacks) = *stack;
		if (!stacks.len || !(*language)->build || !(*language)->build->plan)
			continue;
		if (!files.repo && lab_files(site->lab, trial->side, &files, &(struct error){0}) < 0)
			return 0;
		request.stacks = &stacks;
		if (provide_for(supply, site, *language, &request, err) < 0)
			return -1;
	}
	return 0;
}

int build_and_run(const struct build_site *site, struct sandbox_result *out, struct error *err)
{
	AUTO(supply_release) struct supply supply = {.builds.shelf = &site->guest->shelf};
	struct sandbox_job job = *site->job;

	add_lines(&supply.prelude, span_of(job.prelude));
	add_lines(&supply.prelude, span_of(site->trial->script));
	if (provide(&supply, site, err) < 0)
		return -1;
	job.prelude = supply.prelude.len ? supply.prelude.data : NULL;
	job.builds = strvec_strings(&supply.builds.names);
	job.backdates_decoy = supply.backdates_decoy;
	return sandbox_run(site->guest->sandbox, &job, out, err);
}
