#include "agent/lab/lab.h"

#include "agent/change/learn.h"
#include "agent/lab/state.h"
#include "repo/tree.h"
#include "sandbox/image/image.h"
#include "util/parallel.h"

#define PROJECTS_COMPARED 64
#define QUESTION_SECONDS 20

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

/* In a sandbox with no tree, layer or mount, since the stacks that would name them are not yet known. */
static int ask_image(void *context, const char *command, const char *const *env, struct buf *out,
		     struct error *err)
{
	struct lab *lab = context;
	AUTO_SANDBOX_RESULT result = {0};
	struct lab_sandbox *guest;

	if (pool_sandbox(&guest, &lab->pool, &(struct strvec){0}, &(struct strvec){0}, err) < 0)
		return -1;
	struct sandbox_job job = {command, .env = env,
				  .timeout = QUESTION_SECONDS * sandbox_slowness(guest->sandbox)};

	if (sandbox_run(guest->sandbox, &job, &result, err) < 0)
		return -1;
	if (result.status)
		return error_set(err, ERROR_COMMAND, "it exited with status %d", result.status);
	buf_add(out, buf_span(&result.output));
	return 0;
}

static struct system system_of(struct lab *lab)
{
	const struct image *image = lab->options.image;

	return image ? (struct system){image->root, image->digest.hex, &image->env, ask_image, lab}
		     : (struct system){0};
}

int lab_open(struct lab **out, const struct lab_options *options, struct error *err)
{
	AUTO_LAB *lab = xalloc(1, sizeof(*lab));

	*lab = (struct lab){*options, .secrets = ONCE_START, .pool = {&lab->trees, PTHREAD_MUTEX_INITIALIZER},
			    .mutex = PTHREAD_MUTEX_INITIALIZER};
	lab->options.plan.repo = options->repo;
	lab->options.plan.places =
		(struct stack_places){SANDBOX_HOME, SANDBOX_REPO, SANDBOX_PROXY, system_of(lab)};
	lab->options.sandbox_works = &lab->sandbox_works;
	lab->sandbox_works = sandbox_is_proven(&(struct sandbox_options){options->sandbox, options->image});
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

void lab_release(struct lab **lab)
{
	AUTO_FREE struct lab *own = TAKE(*lab);

	if (!own)
		return;
	pool_release(&own->pool);
	for (size_t i = 0; own->projects && i < lab_all_projects(own)->len; i++)
		fix_setups_release(&own->projects[i].fix_setups);
	free(own->projects);
	RELEASE_ALL(&own->installations, installation_release);
	array_release(&own->selection);
	array_release(&own->in_use);
	trees_release(&own->trees);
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

/* A partial clone fetches head with the snapshot. */
static int read_secrets(void *context, struct error *err)
{
	struct lab *lab = context;
	const struct snapshot *head;

	if (trees_snapshot(&head, &lab->trees, SIDE_HEAD, err) < 0)
		return -1;
	learn_secrets(lab->options.repo, lab->options.range);
	return 0;
}

int lab_begin(struct lab *lab, struct error *err)
{
	return once_do(&lab->secrets, read_secrets, lab, err);
}

int lab_project_ready(struct lab *lab, const struct project *project, enum side side, struct error *err)
{
	struct lab_project *own;

	if (lab_begin(lab, err) < 0 || find_project(&own, lab, project, err) < 0)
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
