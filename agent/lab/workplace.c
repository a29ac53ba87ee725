#include "agent/lab/workplace.h"

#include "util/parallel.h"

#define STATUS_NOT_SET_UP 127

void workplace_release(struct workplace *place)
{
	strvec_release(&place->layers);
	strvec_release(&place->mounts);
	strvec_release(&place->env);
	buf_release(&place->prelude);
	array_release(&place->in_shell);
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
	AUTO_SELECTION entered = {0};

	if (trial->command)
		selection_for_command(&entered, projects, trial->command, SANDBOX_REPO);
	if (trial->project)
		selection_add(asked, (size_t)(trial->project - projects->items));
	/* Entering its own folder does not bring a suite the other projects that are there. */
	EACH(index, &entered)
		if (!trial->project || !streq(projects->items[*index].root, trial->project->root))
			selection_add(asked, *index);
	EACH(index, asked)
		selection_add(all, *index);
	if (asked->len && asked->len + lab->selection.len > SANDBOX_LAYERS)
		return;
	for (size_t i = 0; i < MIN(lab->selection.len, SANDBOX_LAYERS); i++)
		selection_add(all, lab->selection.items[i]);
}

int workplace_arrange(struct workplace *place, struct lab *lab, const struct trial *trial, struct error *err)
{
	AUTO_SELECTION asked = {0};
	AUTO_SELECTION all = {0};
	struct error first = {0};

	place->stacks = hasher_start();
	choose_for_trial(&asked, &all, lab, trial);
	if (lab_begin(lab, err) < 0)
		return -1;
	EACH(index, &all) {
		const struct project *project = &lab_all_projects(lab)->items[*index];
		const struct stack *stack;

		if (lab_project_ready(lab, project, trial->side, err) == 0) {
			if (add_project(&stack, place, &lab->projects[*index], trial, err) < 0)
				return -1;
			if (!trial->project || selection_has(&asked, *index))
				*PUSH(&place->in_shell) = stack;
		} else if (err->kind == ERROR_HALTED || project == trial->project) {
			return -1;
		} else if (selection_has(&asked, *index)) {
			refuse_entry(place, lab, trial, err);
		} else if (!first.kind) {
			first = *err;
		}
	}
	if (first.kind && !place->in_shell.len) {
		*err = first;
		return -1;
	}
	shell_for(&place->env, &place->prelude, &place->in_shell, SANDBOX_REPO);
	strvec_push_all(&place->env, trial->env);
	if (trees_snapshot(&place->snapshot, &lab->trees, trial->side, err) < 0)
		return error_set(err, err->kind == ERROR_HALTED ? ERROR_HALTED : ERROR_FATAL, "%s",
				 err->message);
	return 0;
}
