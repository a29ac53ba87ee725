/* agent/lab/run.c: runs a trial in the sandbox that suits it, and cleans and logs what it printed. */
#include "agent/lab/build.h"
#include "sandbox/timezone.h"
#include "util/parallel.h"
#include "util/redact.h"
#include "util/text.h"

#define TRAIL_OUTPUT_LIMIT (16 * KIB)
#define SETUPS_AT_ONCE 4

static void set_up_head(void *context, size_t index)
{
	struct lab *lab = context;

	lab_project_ready(lab, lab->in_use.items[index], SIDE_HEAD, &(struct error){0});
}

int lab_ready(struct lab *lab, enum side side, struct error *err)
{
	AUTO_WORKPLACE place = {0};
	struct lab_sandbox *sandbox;

	/* Set-ups mostly wait for the network, and one that has begun can outlive a deadline. */
	if (lab->in_use.len > 1)
		parallel_for(lab->in_use.len, SETUPS_AT_ONCE, set_up_head, lab);
	if (workplace_arrange(&place, lab, &(struct trial){.side = side}, err) < 0)
		return -1;
	return pool_sandbox(&sandbox, &lab->pool, &place.layers, &place.mounts, err);
}

bool lab_sandbox_works(const struct lab *lab)
{
	return lab->sandbox_works;
}

static int try_in(struct lab *lab, const struct workplace *place, struct error *err)
{
	struct lab_sandbox *guest;

	if (lab->sandbox_works)
		return 0;
	if (pool_sandbox(&guest, &lab->pool, &place->layers, &place->mounts, err) < 0 ||
	    sandbox_try(guest->sandbox, err) < 0)
		return -1;
	lab->sandbox_works = true;
	return 0;
}

int lab_try_sandbox(struct lab *lab, struct error *err)
{
	AUTO_WORKPLACE place = {0};

	if (workplace_arrange(&place, lab, &(struct trial){.side = SIDE_HEAD}, err) < 0)
		return -1;
	return try_in(lab, &place, err);
}

int lab_try_bare(struct lab *lab, struct error *err)
{
	return try_in(lab, &(struct workplace){0}, err);
}

int lab_key(struct digest *out, struct lab *lab, const struct trial *trial, struct error *err)
{
	AUTO_WORKPLACE place = {0};

	if (workplace_arrange(&place, lab, trial, err) < 0)
		return -1;
	hasher_add_all(&place.stacks,
		       STRINGS(ASSAY_VERSION, place.snapshot->key.hex, timezone_key().hex, trial->command,
			       buf_text(&place.prelude), sandbox_kind_name(lab->options.sandbox)));
	hasher_add_all(&place.stacks, strvec_strings(&place.layers));
	hasher_add_all(&place.stacks, strvec_strings(&place.env));
	hasher_add_all(&place.stacks, strvec_strings(&place.mounts));
	hasher_add(&place.stacks, span_of(trial->script));
	*out = hasher_finish(&place.stacks);
	return 0;
}

/* A key that a proof holds was made up by the model, and its failure_text may quote it. */
static void clean_output(struct buf *output, const struct trial *trial)
{
	AUTO_BUF plain = {0};
	AUTO_BUF written = {0};

	if (trial->proof) {
		buf_puts(&written, trial->command);
		EACH(file, trial->proof)
			buf_printf(&written, "\n%s", buf_text(&file->after.bytes));
	}
	text_strip_escapes(&plain, buf_span(output));
	buf_set_len(output, 0);
	redact_except(output, buf_span(&plain), buf_span(&written));
}

static void log_trial(struct trail *trail, const struct trial *trial, const struct sandbox_result *result)
{
	cJSON *event = cJSON_CreateObject();
	AUTO_BUF output = {0};

	text_clip(&output, buf_span(&result->output), TRAIL_OUTPUT_LIMIT);
	json_add_text(event, "purpose", trial->purpose);
	json_add_text(event, "tree", trial_tree(trial));
	json_add_text(event, "command", trial->command);
	json_add_number(event, "exit", result->status);
	json_add_bool(event, "timed_out", result->timed_out);
	json_add_text(event, "denied", sandbox_denial_words(result->denials));
	json_add_number(event, "duration", result->seconds);
	json_add_span(event, "output", buf_span(&output));
	trail_log(trail, "command", event);
}

void lab_log_result(struct lab *lab, const struct trial *trial, struct sandbox_result *result)
{
	clean_output(&result->output, trial);
	log_trial(lab->options.trail, trial, result);
}

static void convert(struct edits *out, const struct lab *lab, const struct edits *stored, enum side side)
{
	if (stored)
		snapshot_convert(out, stored, lab->options.repo, lab->options.range, side);
}

/* Unlike any other edit's, a decoy's `before` matters here, so that is converted too. */
static void convert_decoy(struct edits *out, const struct lab *lab, const struct trial *trial)
{
	AUTO_EDITS stored = {0};
	AUTO_EDITS plain = {0};

	convert(out, lab, trial->decoy, trial->side);
	EACH(decoy, out)
		edits_put(&stored, decoy->path, buf_span(&decoy->before.bytes));
	convert(&plain, lab, &stored, trial->side);
	EACH(decoy, out) {
		buf_release(&decoy->before.bytes);
		decoy->before.bytes = TAKE(edits_find(&plain, decoy->path)->after.bytes);
	}
}

static int run_in(struct lab *lab, const struct workplace *place, const struct trial *trial,
		  struct sandbox_result *out, struct error *err)
{
	AUTO_STRVEC placeholders = {0};
	AUTO_EDITS edits = {0};
	AUTO_EDITS decoy = {0};
	struct lab_sandbox *guest;

	if (pool_sandbox(&guest, &lab->pool, &place->layers, &place->mounts, err) < 0)
		return -1;
	convert(&edits, lab, trial->edits, trial->side);
	convert_decoy(&decoy, lab, trial);
	EACH(path, &place->snapshot->placeholders)
		if (!edits_find(&edits, *path) && !edits_find(&decoy, *path))
			strvec_push(&placeholders, *path);
	struct sandbox_job job = {
		.command = trial->command,
		.prelude = place->prelude.len ? place->prelude.data : NULL,
		.env = strvec_strings(&place->env),
		.folders = strvec_strings(&place->snapshot->folders),
		.edits = &edits,
		.decoy = &decoy,
		.placeholders = strvec_strings(&placeholders),
		.watched = trial->watched,
		.collect = trial->collect,
		.scratch = trial->scratch,
		.timeout = trial->timeout * sandbox_slowness(guest->sandbox),
		.output_limit = trial->output_limit,
		.is_long = trial->is_suite,
		.halt = trial->halt,
	};

	return build_and_run(&(struct build_site){lab, trial, place, guest, &job}, out, err);
}

int lab_run(struct lab *lab, const struct trial *trial, struct sandbox_result *out, struct error *err)
{
	AUTO_WORKPLACE place = {0};

	if (workplace_arrange(&place, lab, trial, err) < 0)
		return -1;
	if (place.refusal.status)
		*out = TAKE(place.refusal);
	else if (run_in(lab, &place, trial, out, err) < 0)
		return -1;
	lab_log_result(lab, trial, out);
	return 0;
}
