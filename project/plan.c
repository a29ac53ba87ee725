#include "project/plan.h"

#include "project/discovery.h"

int plan_open(struct plan *out, const struct plan_options *options, const struct oid *tree, struct error *err)
{
	*out = (struct plan){options, *tree};
	if (fileset_open(&out->files, options->repo, &out->tree, err) < 0)
		return -1;
	/* The user's own set-up installs whatever is needed, so it makes the repository one project. */
	if (options->setup)
		project_find_main(PUSH(&out->projects), &out->files);
	else
		projects_find(&out->projects, &out->files, options->config);
	out->stacks = xalloc(out->projects.len, sizeof(*out->stacks));
	return fileset_check(&out->files, err);
}

void plan_release(struct plan *plan)
{
	for (size_t i = 0; i < plan->projects.len; i++)
		stack_release(&plan->stacks[i]);
	free(plan->stacks);
	RELEASE_ALL(&plan->projects, project_release);
	fileset_release(&plan->files);
	*plan = (struct plan){0};
}

/* A command for the whole repository starts at the top, wherever the project is. */
static void start_at_top(char **command, const char *given)
{
	if (given && *given)
		replace(command, xstrdup(given));
}

static int detect(struct stack *out, struct plan *plan, const struct project *project, struct error *err)
{
	const struct plan_options *options = plan->options;
	const struct project_section *own = project_config_find(options->config, project->root);
	AUTO(project_section_release) struct project_section keys = {0};

	project_section_merge(&keys, &options->config->common);
	if (own)
		project_section_merge(&keys, own);
	struct stack_overrides overrides = {
		.setup = options->setup ? options->setup : keys.setup,
		.test = options->test ? options->test : keys.test,
		.mounts = options->mounts,
		.hosts = options->hosts,
		.tools = strvec_strings(&keys.tools),
		.services = strvec_strings(&keys.services),
		.env = strvec_strings(&keys.env),
	};

	if (stack_detect(out, &plan->files, project, &overrides, &options->places, err) < 0)
		return -1;
	start_at_top(&out->setup, options->setup);
	start_at_top(&out->test, options->test);
	return 0;
}

int plan_stack(const struct stack **out, struct plan *plan, size_t index, struct error *err)
{
	*out = &plan->stacks[index];
	return (*out)->root ? 0 : detect(&plan->stacks[index], plan, &plan->projects.items[index], err);
}

int plan_counterpart(const struct stack **out, struct plan *plan, const struct project *project,
		     struct error *err)
{
	static const struct stack none;
	const struct project *best = plan->options->setup ? plan->projects.items : NULL;

	EACH(other, &plan->projects)
		if (streq(other->root, project->root) && (!best || other->language == project->language))
			best = other;
	*out = &none;
	return best ? plan_stack(out, plan, (size_t)(best - plan->projects.items), err) : 0;
}

bool plan_test_is_given(const struct plan *plan, const struct project *project)
{
	const struct project_section *section =
		project ? project_config_find(plan->options->config, project->root) : NULL;

	return plan->options->test || (section && section->test);
}

const char *stack_newly_lacks(const struct stack *head, const struct stack *base)
{
	if (head->problem && !streq(head->problem, base->problem))
		return head->problem;
	EACH(unmet, &head->unmet)
		if (!strvec_has(&base->unmet, *unmet))
			return *unmet;
	EACH(unverified, &head->unverified)
		if (!strvec_has(&base->unverified, *unverified))
			return *unverified;
	return NULL;
}

bool stack_runs_alike(const struct stack *head, const struct stack *base)
{
	return streq(head->versions, base->versions) && streq(head->preparation, base->preparation) &&
	       streq(digest_of_all(strvec_strings(&head->env)).hex,
		     digest_of_all(strvec_strings(&base->env)).hex) &&
	       !stack_newly_lacks(head, base);
}
