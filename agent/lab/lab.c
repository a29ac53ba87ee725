#include "agent/lab/lab.h"

#include "agent/change/learn.h"
#include "agent/lab/fix_setup.h"
#include "agent/lab/installation.h"
#include "agent/lab/pool.h"
#include "project/selection.h"
#include "project/shell.h"
#include "repo/tree.h"
#include "sandbox/timezone.h"
#include "util/parallel.h"
#include "util/redact.h"
#include "util/text.h"

#define TRAIL_OUTPUT_LIMIT (16 * KIB)
#define PROJECTS_COMPARED 64
#define SETUPS_AT_ONCE 4
#define STATUS_NOT_SET_UP 127

/* What the lab keeps for one project, once something has needed it. */
struct lab_project {
	struct installation *installation;
	struct fix_setups fix_setups;
};

struct lab {
	struct lab_options options;
	struct trees trees;
	struct selection selection;
	struct lab_projects in_use; /* the same projects */
	struct once secrets;
	struct pool pool;

	pthread_mutex_t mutex; /* guards the rest */
	struct lab_project *projects;
	ARRAY(struct installation *) installations;
	struct error untried_proof;
};

/* What one trial runs with. */
struct workplace {
	const struct snapshot *snapshot;
	struct strvec layers, mounts, env;
	struct buf prelude;
	struct hasher stacks;	       /* their keys */
	struct sandbox_result refusal; /* its status is set if a set-up that the trial needs has failed */
};

const char *trial_tree(const struct trial *trial)
{
	return trial->with_fix ? "head+fix" : side_name(trial->side);
}

const struct projects *lab_all_projects(const struct lab *lab)
{
	return &lab->trees.plans[SIDE_HEAD].projects;
}

static bool has_hidden_file(const struct strvec *paths)
{
	EACH(path, paths)
		if (**path == '.')
			return true;
	return false;
}

/* Pins, CI files and .env files at the top belong to no project, but may change how any of them is run. */
static int add_run_differently(struct lab *lab, struct error *err)
{
	const struct projects *projects = lab_all_projects(lab);

	for (size_t i = 0; i < MIN(projects->len, PROJECTS_COMPARED); i++) {
		const struct stack *base, *head;

		if (!projects->items[i].has_tests || selection_has(&lab->selection, i))
			continue;
		if (trees_stack(&base, &lab->trees, &projects->items[i], SIDE_BASE, err) < 0 ||
		    trees_stack(&head, &lab->trees, &projects->items[i], SIDE_HEAD, err) < 0)
			return -1;
		if (head->test && !stack_runs_alike(head, base))
			selection_add(&lab->selection, i);
	}
	return 0;
}

static int choose_projects(struct lab *lab, struct error *err)
{
	const struct range *range = lab->options.range;
	struct plan *plan = &lab->trees.plans[SIDE_HEAD];
	AUTO_STRVEC paths = {0};

	if (lab->options.all_projects ||
	    (plan->projects.len > 1 && !tree_changed_paths(&paths, lab->options.repo, &range->tree[SIDE_BASE],
							   &range->tree[SIDE_HEAD])))
		return selection_for_all(&lab->selection, plan, err);
	strvec_push_all(&paths, lab->options.paths);
	if (selection_for_paths(&lab->selection, plan, &paths, err) < 0)
		return -1;
	return has_hidden_file(&paths) && !lab->options.plan.test ? add_run_differently(lab, err) : 0;
}

int lab_open(struct lab **out, const struct lab_options *options, struct error *err)
{
	AUTO_LAB *lab = xalloc(1, sizeof(*lab));

	*lab = (struct lab){*options, .secrets = ONCE_START, .pool = {&lab->trees, PTHREAD_MUTEX_INITIALIZER},
			    .mutex = PTHREAD_MUTEX_INITIALIZER};
	lab->options.plan.repo = options->repo;
	lab->options.plan.places = (struct stack_places){SANDBOX_HOME, SANDBOX_REPO, SANDBOX_PROXY};
	for (const char *const *name = options->setup_variables; name && *name; name++)
		if (!getenv(*name))
			return error_set(
				err, ERROR_INPUT,
				"--setup-env takes the name of a variable that is set, and '%.*s' is not",
				(int)strcspn(*name, "="), *name);
	if (trees_open(&lab->trees, &lab->options, err) < 0 || choose_projects(lab, err) < 0)
		return -1;
	lab->projects = xalloc(lab_all_projects(lab)->len, sizeof(*lab->projects));
	EACH(index, &lab->selection) {
		const struct project *project = *PUSH(&lab->in_use) = &lab_all_projects(lab)->items[*index];
		const struct stack *stack;

		if (trees_stack(&stack, &lab->trees, project, SIDE_HEAD, err) < 0)
			return -1;
	}
	*out = TAKE(lab);
	return 0;
}

void lab_release(struct lab **pointer)
{
	AUTO_FREE struct lab *lab = TAKE(*pointer);

	if (!lab)
		return;
	pool_release(&lab->pool);
	for (size_t i = 0; lab->projects && i < lab_all_projects(lab)->len; i++)
		fix_setups_release(&lab->projects[i].fix_setups);
	free(lab->projects);
	RELEASE_ALL(&lab->installations, installation_release);
	array_release(&lab->selection);
	array_release(&lab->in_use);
	trees_release(&lab->trees);
}

const struct lab_projects *lab_in_use(const struct lab *lab)
{
	return &lab->in_use;
}

int lab_also_concerned(struct lab_projects *out, struct lab *lab, const struct strvec *paths,
		       struct error *err)
{
	AUTO_SELECTION concerned = {0};
	LOCKED(&lab->trees.plan_mutex);

	if (selection_for_paths(&concerned, &lab->trees.plans[SIDE_HEAD], paths, err) < 0)
		return -1;
	EACH(index, &concerned)
		if (!selection_has(&lab->selection, *index))
			*PUSH(out) = &lab_all_projects(lab)->items[*index];
	return 0;
}

int lab_tester(const struct project **out, struct lab *lab, const char *path, struct error *err)
{
	LOCKED(&lab->trees.plan_mutex);

	return selection_tester(out, &lab->trees.plans[SIDE_HEAD], path, err);
}

const struct stack *lab_stack(struct lab *lab, const struct project *project, enum side side)
{
	const struct stack *stack;

	trees_stack(&stack, &lab->trees, project, side, &(struct error){0});
	return stack;
}

bool lab_test_is_given(const struct lab *lab, const struct project *project)
{
	return plan_test_is_given(&lab->trees.plans[SIDE_HEAD], project);
}

const char *lab_problem(struct lab *lab)
{
	EACH(project, &lab->in_use)
		if (lab_stack(lab, *project, SIDE_HEAD)->problem)
			return lab_stack(lab, *project, SIDE_HEAD)->problem;
	return NULL;
}

const char *lab_newly_lacks(struct lab *lab, const struct project *project)
{
	return stack_newly_lacks(lab_stack(lab, project, SIDE_HEAD), lab_stack(lab, project, SIDE_BASE));
}

int lab_files(const struct lab *lab, enum side side, struct fileset *out, struct error *err)
{
	return fileset_open(out, lab->options.repo, &lab->options.range->tree[side], err);
}

static struct installation *installation_for(struct lab *lab, const struct stack *base,
					     const struct stack *head)
{
	EACH(known, &lab->installations)
		if (streq((*known)->stacks[SIDE_BASE]->key.hex, base->key.hex) &&
		    streq((*known)->stacks[SIDE_HEAD]->key.hex, head->key.hex))
			return *known;
	return *PUSH(&lab->installations) = installation_new(&lab->trees, base, head);
}

static int find_project(struct lab_project **out, struct lab *lab, const struct project *project,
			struct error *err)
{
	const struct stack *base, *head;
	LOCKED(&lab->mutex);

	*out = &lab->projects[project - lab_all_projects(lab)->items];
	if ((*out)->installation)
		return 0;
	if (trees_stack(&base, &lab->trees, project, SIDE_BASE, err) < 0 ||
	    trees_stack(&head, &lab->trees, project, SIDE_HEAD, err) < 0)
		return error_set(err, err->kind == ERROR_HALTED ? ERROR_HALTED : ERROR_FATAL, "%s",
				 err->message);
	**out = (struct lab_project){installation_for(lab, base, head),
				     {&lab->trees, project, {base, head}, PTHREAD_MUTEX_INITIALIZER}};
	return 0;
}

/* This comes before any command can print a secret, and after a partial clone has fetched head. */
static int read_secrets(void *context, struct error *err)
{
	struct lab *lab = context;
	const struct snapshot *head;

	if (trees_snapshot(&head, &lab->trees, SIDE_HEAD, err) < 0)
		return -1;
	learn_secrets(lab->options.repo, lab->options.range);
	return 0;
}

int lab_project_ready(struct lab *lab, const struct project *project, enum side side, struct error *err)
{
	struct lab_project *own;

	if (once_do(&lab->secrets, read_secrets, lab, err) < 0 || find_project(&own, lab, project, err) < 0)
		return -1;
	return installation_ready(own->installation, side, err);
}

const struct evidence *lab_broken_setup(struct lab *lab, const struct project *project)
{
	struct lab_project *own;

	if (find_project(&own, lab, project, &(struct error){0}) < 0)
		return NULL;
	return own->installation->broken.len ? &own->installation->broken : NULL;
}

int lab_check_proofs(struct lab *lab, struct error *err)
{
	LOCKED(&lab->mutex);

	*err = lab->untried_proof;
	return err->kind ? -1 : 0;
}

static void workplace_release(struct workplace *place)
{
	strvec_release(&place->layers);
	strvec_release(&place->mounts);
	strvec_release(&place->env);
	buf_release(&place->prelude);
	sandbox_result_release(&place->refusal);
}

static void refuse(struct workplace *place, int status, const char *output, const char *why)
{
	place->refusal.status = status;
	buf_puts(&place->refusal.output, output);
	buf_end_line(&place->refusal.output);
	buf_printf(&place->refusal.output, "[assay: %s, so the command did not run]\n", why);
}

/* A fix that restores base's manifests needs no set-up but base's, which no model has shaped. */
static bool base_serves(struct installation *installation, const struct stack *stack)
{
	return streq(stack->key.hex, installation->stacks[SIDE_BASE]->key.hex) &&
	       installation_ready(installation, SIDE_BASE, &(struct error){0}) == 0 &&
	       installation->base_is_apart;
}

/* Gives the stack that a project which is ready has in a trial, and adds its layer and mounts. */
static int add_project(const struct stack **out, struct workplace *place, struct lab_project *own,
		       const struct trial *trial, struct error *err)
{
	struct fix_setup *setup = fix_setups_find(&own->fix_setups, trial);
	enum side host = installation_host(own->installation, trial->side);
	const char *layer = own->installation->layers[host].path;

	*out = setup ? setup->stack : own->fix_setups.stacks[host];
	if (setup && base_serves(own->installation, setup->stack)) {
		layer = own->installation->layers[SIDE_BASE].path;
	} else if (setup) {
		if (fix_setup_ready(setup, &own->fix_setups, err) < 0)
			return -1;
		if (setup->failure.runs.len)
			refuse(place, setup->failure.runs.items->status, setup->failure.runs.items->output,
			       "set-up failed with the fix");
		layer = setup->layer.path;
	}
	strvec_push_new(&place->layers, STRINGS(layer));
	strvec_push_new(&place->mounts, strvec_strings(&(*out)->mounts));
	hasher_add(&place->stacks, span_of((*out)->key.hex));
	return 0;
}

static void refuse_entry(struct workplace *place, struct lab *lab, const struct trial *trial,
			 const struct error *cause)
{
	LOCKED(&lab->mutex);

	refuse(place, STATUS_NOT_SET_UP, cause->message, "that project cannot be set up");
	if (trial->proof)
		error_format(&lab->untried_proof, ERROR_FATAL, "a proof could not be tried, since %s",
			     cause->message);
}

/* The projects that the trial asks for, and then those in use, if one sandbox can hold them all. */
static void choose_for_trial(struct selection *asked, struct selection *all, const struct lab *lab,
			     const struct trial *trial)
{
	const struct projects *projects = lab_all_projects(lab);

	if (trial->project)
		selection_add(asked, (size_t)(trial->project - projects->items));
	else if (trial->command)
		selection_for_command(asked, projects, trial->command, SANDBOX_REPO);
	EACH(index, asked)
		selection_add(all, *index);
	if (asked->len && asked->len + lab->selection.len > SANDBOX_LAYERS)
		return;
	for (size_t i = 0; i < MIN(lab->selection.len, SANDBOX_LAYERS); i++)
		selection_add(all, lab->selection.items[i]);
}

static int arrange(struct workplace *place, struct lab *lab, const struct trial *trial, struct error *err)
{
	AUTO_SELECTION asked = {0};
	AUTO_SELECTION all = {0};
	AUTO_STACKS stacks = {0};
	struct error first = {0};

	place->stacks = hasher_start();
	choose_for_trial(&asked, &all, lab, trial);
	if (once_do(&lab->secrets, read_secrets, lab, err) < 0)
		return -1;
	EACH(index, &all) {
		const struct project *project = &lab_all_projects(lab)->items[*index];
		const struct stack *stack;

		if (lab_project_ready(lab, project, trial->side, err) == 0) {
			if (add_project(&stack, place, &lab->projects[*index], trial, err) < 0)
				return -1;
			if (!trial->project || project == trial->project)
				*PUSH(&stacks) = stack;
		} else if (err->kind == ERROR_HALTED || project == trial->project) {
			return -1;
		} else if (selection_has(&asked, *index)) {
			refuse_entry(place, lab, trial, err);
		} else if (!first.kind) {
			first = *err;
		}
	}
	if (first.kind && !stacks.len) {
		*err = first;
		return -1;
	}
	shell_for(&place->env, &place->prelude, &stacks, SANDBOX_REPO);
	strvec_push_all(&place->env, trial->env);
	if (trees_snapshot(&place->snapshot, &lab->trees, trial->side, err) < 0)
		return error_set(err, err->kind == ERROR_HALTED ? ERROR_HALTED : ERROR_FATAL, "%s",
				 err->message);
	return 0;
}

static void set_up_head(void *context, size_t index)
{
	struct lab *lab = context;

	lab_project_ready(lab, lab->in_use.items[index], SIDE_HEAD, &(struct error){0});
}

int lab_ready(struct lab *lab, enum side side, struct error *err)
{
	AUTO(workplace_release) struct workplace place = {0};
	struct sandbox *sandbox;

	/* Set-ups mostly wait for the network, and one that has begun can outlive a deadline. */
	if (lab->in_use.len > 1)
		parallel_for(lab->in_use.len, SETUPS_AT_ONCE, set_up_head, lab);
	if (arrange(&place, lab, &(struct trial){.side = side}, err) < 0)
		return -1;
	return pool_sandbox(&sandbox, &lab->pool, &place.layers, &place.mounts, err);
}

int lab_key(struct digest *out, struct lab *lab, const struct trial *trial, struct error *err)
{
	AUTO(workplace_release) struct workplace place = {0};

	if (arrange(&place, lab, trial, err) < 0)
		return -1;
	hasher_add_all(&place.stacks,
		       STRINGS(ASSAY_VERSION, place.snapshot->key.hex, timezone_key().hex, trial->command,
			       buf_text(&place.prelude), sandbox_kind_name(lab->options.sandbox)));
	hasher_add_all(&place.stacks, strvec_strings(&place.layers));
	hasher_add_all(&place.stacks, strvec_strings(&place.env));
	hasher_add_all(&place.stacks, strvec_strings(&place.mounts));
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

static int run_in(struct lab *lab, const struct workplace *place, const struct trial *trial,
		  struct sandbox_result *out, struct error *err)
{
	AUTO_STRVEC placeholders = {0};
	AUTO_EDITS edits = {0};
	struct sandbox *sandbox;

	if (pool_sandbox(&sandbox, &lab->pool, &place->layers, &place->mounts, err) < 0)
		return -1;
	if (trial->edits)
		snapshot_convert(&edits, trial->edits, lab->options.repo, lab->options.range, trial->side);
	EACH(path, &place->snapshot->placeholders)
		if (!edits_find(&edits, *path))
			strvec_push(&placeholders, *path);
	struct sandbox_job job = {
		.command = trial->command,
		.prelude = place->prelude.len ? place->prelude.data : NULL,
		.env = strvec_strings(&place->env),
		.folders = strvec_strings(&place->snapshot->folders),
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

int lab_run(struct lab *lab, const struct trial *trial, struct sandbox_result *out, struct error *err)
{
	AUTO(workplace_release) struct workplace place = {0};

	if (arrange(&place, lab, trial, err) < 0)
		return -1;
	if (place.refusal.status)
		*out = TAKE(place.refusal);
	else if (run_in(lab, &place, trial, out, err) < 0)
		return -1;
	clean_output(&out->output, trial);
	log_trial(lab->options.trail, trial, out);
	return 0;
}
