#include "agent/lab/lab.h"

#include "agent/change/learn.h"
#include "agent/lab/fix_setup.h"
#include "sandbox/timezone.h"
#include "util/parallel.h"
#include "util/redact.h"
#include "util/text.h"

#define TRAIL_OUTPUT_LIMIT (16 * KIB)

/* What the lab keeps for base or for head. Until head is ready, only the holder of head's lock touches
 * either. */
struct lab_side {
	pthread_mutex_t mutex;
	bool tried;
	struct error problem; /* its kind is 0 if all went well */
	struct snapshot snapshot;
	struct cache_entry layer;
	const char *layers[2];
	struct sandbox_options options;
	struct sandbox *sandbox;
	enum side host; /* whose layer, sandbox and environment it uses */
};

struct lab {
	struct lab_options options;
	char *store;
	struct stack stacks[2];
	struct lab_side sides[2];
	struct fix_setups fix_setups;
	struct evidence broken_setup;
};

const char *trial_tree(const struct trial *trial)
{
	return trial->with_fix ? "head+fix" : side_name(trial->side);
}

static int detect(struct lab *lab, enum side side, struct error *err)
{
	return setup_detect(&lab->stacks[side], &lab->options, &lab->options.range->tree[side], err);
}

int lab_open(struct lab **out, const struct lab_options *options, struct error *err)
{
	AUTO_LAB *lab = xalloc(1, sizeof(*lab));

	lab->options = *options;
	lab->store = snapshot_store(options->repo);
	for (size_t side = 0; side < COUNT(lab->sides); side++)
		pthread_mutex_init(&lab->sides[side].mutex, NULL);
	lab->fix_setups =
		(struct fix_setups){&lab->options, lab->store, lab->stacks, &lab->sides[SIDE_HEAD].snapshot};
	pthread_mutex_init(&lab->fix_setups.mutex, NULL);
	for (const char *const *name = options->setup_variables; name && *name; name++)
		if (!getenv(*name))
			return error_set(
				err, ERROR_INPUT,
				"--setup-env takes the name of a variable that is set, and '%.*s' is not",
				(int)strcspn(*name, "="), *name);
	if (detect(lab, SIDE_HEAD, err) < 0)
		return -1;
	*out = TAKE(lab);
	return 0;
}

void lab_release(struct lab **lab)
{
	if (!*lab)
		return;
	fix_setups_release(&(*lab)->fix_setups);
	for (size_t side = 0; side < COUNT((*lab)->sides); side++) {
		struct lab_side *state = &(*lab)->sides[side];

		sandbox_release(&state->sandbox);
		cache_entry_release(&state->layer);
		stack_release(&(*lab)->stacks[side]);
	}
	for (size_t side = 0; side < COUNT((*lab)->sides); side++)
		snapshot_release(&(*lab)->sides[side].snapshot);
	evidence_release(&(*lab)->broken_setup);
	free((*lab)->store);
	free(TAKE(*lab));
}

const struct stack *lab_stack(const struct lab *lab, enum side side)
{
	return &lab->stacks[side];
}

const struct evidence *lab_broken_setup(const struct lab *lab)
{
	return lab->broken_setup.len ? &lab->broken_setup : NULL;
}

int lab_files(const struct lab *lab, enum side side, struct fileset *out, struct error *err)
{
	return fileset_open(out, lab->options.repo, &lab->options.range->tree[side], err);
}

static int take_snapshot(struct lab *lab, enum side side, struct error *err)
{
	struct snapshot *snapshot = &lab->sides[side].snapshot;

	if (snapshot->folders.len)
		return 0;
	return snapshot_obtain(snapshot, lab->options.repo, lab->options.range, side, lab->options.halt,
			       lab->options.observer, err);
}

static int set_up(struct lab *lab, enum side side, struct setup_failure *failure, struct error *err)
{
	struct lab_side *state = &lab->sides[side];

	if (state->layer.path || !stack_needs_layer(&lab->stacks[side]))
		return 0;
	if (take_snapshot(lab, side, err) < 0)
		return -1;
	struct setup setup = {
		.lab = &lab->options,
		.store = lab->store,
		.stack = &lab->stacks[side],
		.tree = side_name(side),
		/* What head's code built serves only reviews of the same change to the same dependencies. */
		.key = digest_of_all(STRINGS(lab->stacks[SIDE_BASE].key.hex,
					     side == SIDE_HEAD ? lab->stacks[SIDE_HEAD].key.hex : "")),
		.snapshot = &state->snapshot,
	};

	return setup_obtain(&state->layer, &setup, failure, err);
}

static bool share_layer(const struct lab *lab)
{
	return streq(lab->stacks[SIDE_BASE].key.hex, lab->stacks[SIDE_HEAD].key.hex);
}

/* The change is to blame only if head fails twice, for no fault of the network or sandbox, and base works. */
static int set_up_head_again(struct lab *lab, struct setup_failure *failure, struct error *err)
{
	AUTO_SETUP_FAILURE on_base = {0};
	struct error base_err;

	if (set_up(lab, SIDE_HEAD, failure, err) == 0)
		return 0;
	if (failure->runs.len == 2 && !failure->excused && lab->stacks[SIDE_BASE].setup &&
	    set_up(lab, SIDE_BASE, &on_base, &base_err) == 0) {
		lab->broken_setup = TAKE(failure->runs);
		evidence_add(&lab->broken_setup, "set-up", "base", 0, span_of(""), NULL);
	}
	return -1;
}

static int set_up_head(struct lab *lab, struct error *err)
{
	AUTO_SETUP_FAILURE on_base = {0};
	AUTO_SETUP_FAILURE on_head = {0};

	if (!stack_needs_layer(&lab->stacks[SIDE_HEAD]))
		return 0;
	/* Built from base where it can be, so that no change's code shapes another review's layer. */
	if (share_layer(lab)) {
		if (set_up(lab, SIDE_BASE, &on_base, err) == 0) {
			lab->sides[SIDE_HEAD].layer = TAKE(lab->sides[SIDE_BASE].layer);
			return 0;
		}
		if (!on_base.runs.len || on_base.excused)
			return -1;
	}
	if (take_snapshot(lab, SIDE_HEAD, err) < 0)
		return -1;
	if (set_up(lab, SIDE_HEAD, &on_head, err) == 0)
		return 0;
	if (on_base.runs.len || !on_head.runs.len || on_head.excused)
		return -1;
	return set_up_head_again(lab, &on_head, err);
}

static int boot(struct lab *lab, enum side side, struct error *err)
{
	struct lab_side *state = &lab->sides[side];

	state->host = side;
	state->layers[0] = state->layer.path;
	state->options = setup_sandbox(&lab->options, lab->store, &lab->stacks[side].mounts, state->layers);
	return sandbox_start(&state->sandbox, &state->options, err);
}

static int prepare_head(struct lab *lab, struct error *err)
{
	if (detect(lab, SIDE_BASE, err) < 0 || take_snapshot(lab, SIDE_HEAD, err) < 0)
		return -1;
	/* This comes before any command can print a secret, and after a partial clone has fetched head. */
	learn_secrets(lab->options.repo, lab->options.range);
	if (set_up_head(lab, err) < 0)
		return -1;
	return boot(lab, SIDE_HEAD, err);
}

/* Base has a sandbox of its own only if its dependencies differ: an upgrade may be the regression. */
static int prepare_base(struct lab *lab, struct error *err)
{
	AUTO_SETUP_FAILURE failure = {0};

	lab->sides[SIDE_BASE].host = SIDE_HEAD;
	if (lab_ready(lab, SIDE_HEAD, err) < 0 || take_snapshot(lab, SIDE_BASE, err) < 0)
		return -1;
	if (!lab->stacks[SIDE_BASE].setup || share_layer(lab))
		return 0;
	if (set_up(lab, SIDE_BASE, &failure, err) == 0)
		return boot(lab, SIDE_BASE, err);
	if (!failure.runs.len)
		return -1;
	observer_notice(lab->options.observer, "set-up fails on base, so base runs with head's dependencies");
	return 0;
}

int lab_ready(struct lab *lab, enum side side, struct error *err)
{
	struct lab_side *state = &lab->sides[side];
	LOCKED(&state->mutex);

	if (!state->tried && (side == SIDE_HEAD ? prepare_head(lab, err) : prepare_base(lab, err)) < 0) {
		state->problem = *err;
		/* The caller's own input played no part, so this must not be mistaken for an ERROR_INPUT. */
		if (err->kind != ERROR_HALTED)
			state->problem.kind = ERROR_FATAL;
	}
	state->tried = true;
	if (!state->problem.kind)
		return 0;
	*err = state->problem;
	return -1;
}

struct digest lab_key(const struct lab *lab, enum side side, const char *command)
{
	enum side host = lab->sides[side].host;
	const char *layer = lab->sides[host].layer.path;
	struct hasher hasher = hasher_start();

	hasher_add_all(&hasher, STRINGS(ASSAY_VERSION, lab->sides[side].snapshot.key.hex, timezone_key().hex,
					command, layer ? layer : "", lab->stacks[host].key.hex,
					sandbox_kind_name(lab->options.sandbox)));
	hasher_add_all(&hasher, strvec_strings(&lab->stacks[host].env));
	hasher_add_all(&hasher, strvec_strings(&lab->stacks[host].mounts));
	return hasher_finish(&hasher);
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

static int run_in(struct lab *lab, struct sandbox *sandbox, const struct stack *stack,
		  const struct trial *trial, struct sandbox_result *out, struct error *err)
{
	const struct lab_side *state = &lab->sides[trial->side];
	AUTO_STRVEC env = {0};
	AUTO_STRVEC placeholders = {0};
	AUTO_EDITS edits = {0};

	if (trial->edits)
		snapshot_convert(&edits, trial->edits, lab->options.repo, lab->options.range, trial->side);
	EACH(path, &state->snapshot.placeholders)
		if (!edits_find(&edits, *path))
			strvec_push(&placeholders, *path);
	strvec_push_all(&env, strvec_strings(&stack->env));
	strvec_push_all(&env, trial->env);
	struct sandbox_job job = {
		.command = trial->command,
		.prelude = stack->prelude,
		.env = strvec_strings(&env),
		.folders = strvec_strings(&state->snapshot.folders),
		.edits = &edits,
		.placeholders = strvec_strings(&placeholders),
		.watched = trial->watched,
		.collect = trial->collect,
		.scratch = trial->scratch,
		.timeout = trial->timeout * sandbox_slowness(sandbox),
		.output_limit = trial->output_limit,
	};

	return sandbox_run(sandbox, &job, out, err);
}

/* A fix that restores base's manifests needs no set-up but base's, which no model has shaped. */
static bool base_serves(struct lab *lab, const struct stack *stack)
{
	return streq(stack->key.hex, lab->stacks[SIDE_BASE].key.hex) &&
	       lab_ready(lab, SIDE_BASE, &(struct error){0}) == 0 && lab->sides[SIDE_BASE].host == SIDE_BASE;
}

static int run_after_setup(struct lab *lab, struct fix_setup *setup, const struct trial *trial,
			   struct sandbox_result *out, struct error *err)
{
	if (base_serves(lab, &setup->stack))
		return run_in(lab, lab->sides[SIDE_BASE].sandbox, &setup->stack, trial, out, err);
	if (fix_setup_ready(setup, &lab->fix_setups, err) < 0)
		return -1;
	if (setup->sandbox)
		return run_in(lab, setup->sandbox, &setup->stack, trial, out, err);
	*out = (struct sandbox_result){.status = setup->failure.runs.items->status};
	buf_puts(&out->output, setup->failure.runs.items->output);
	buf_end_line(&out->output);
	buf_puts(&out->output, "[assay: set-up failed with the fix, so the command did not run]\n");
	return 0;
}

int lab_run(struct lab *lab, const struct trial *trial, struct sandbox_result *out, struct error *err)
{
	if (lab_ready(lab, trial->side, err) < 0)
		return -1;
	enum side host = lab->sides[trial->side].host;
	struct fix_setup *setup = fix_setups_find(&lab->fix_setups, trial);

	if ((setup ? run_after_setup(lab, setup, trial, out, err)
		   : run_in(lab, lab->sides[host].sandbox, &lab->stacks[host], trial, out, err)) < 0)
		return -1;
	clean_output(&out->output, trial);
	log_trial(lab->options.trail, trial, out);
	return 0;
}
