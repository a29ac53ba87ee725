/* project/detect.c: puts a row of the table, the host and the user's word together. */
#include "project/choose.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"

/*
 * Bash expands this variable before it reads its command. So the prelude runs, once, and the set-up command
 * stays just what the user is shown and could type.
 */
#define RUN_PRELUDE "BASH_ENV=$(mkdir /tmp/.prelude 2>/dev/null && eval \"$ASSAY_PRELUDE\" >&2)"

/* Where a set-up of the user's own plausibly installs. Anything else may be built from the sources. */
static const char *const install_folders[] = {
	".venv", "venv",  ".env",  "env",	  ".tox",	 ".nox",	   "vendor", ".bundle",
	"deps",	 ".deps", "_deps", "third_party", "lua_modules", "__pypackages__", NULL,
};

void stack_release(struct stack *stack)
{
	char *texts[] = {stack->name, stack->setup,    stack->test,
			 stack->hint, stack->versions, stack->problem};
	struct strvec *lists[] = {&stack->env,	  &stack->setup_env,	&stack->setup_secrets,
				  &stack->mounts, &stack->setup_mounts, &stack->hosts,
				  &stack->keep,	  &stack->discard};

	for (size_t i = 0; i < COUNT(texts); i++)
		free(texts[i]);
	for (size_t i = 0; i < COUNT(lists); i++)
		strvec_release(lists[i]);
	*stack = (struct stack){0};
}

static char *name_of(const struct plan *plan)
{
	const char *language = plan->variant->language->name, *client = plan->variant->client;

	if (client && plan->runner)
		return xformat("%s (%s, %s)", language, client, plan->runner);
	if (client || plan->runner)
		return xformat("%s (%s)", language, client ? client : plan->runner);
	return xstrdup(language);
}

static void enter_folder(char **command, const char *folder)
{
	if (*command && folder)
		replace(command, xformat("cd %s && %s", folder, *command));
}

static void apply_row(struct plan *plan)
{
	const struct variant *row = plan->variant;
	const char *folder = plan->survey->folder;
	struct stack *stack = plan->stack;

	stack->setup = xstrdup(row->setup);
	stack->test = xstrdup(row->test);
	stack->hint = xstrdup(row->hint);
	if (row->refine)
		row->refine(plan);
	if (!stack->name)
		stack->name = name_of(plan);
	enter_folder(&stack->setup, folder);
	enter_folder(&stack->test, folder);
	if (stack->hint && folder)
		replace(&stack->hint, xformat("%s Start the command with `cd %s`.", stack->hint, folder));
	stack->versions = toolchains_versions(plan->toolchains, row->tools);
	/* With a test command of the user's own, a row that installs nothing may not be needed at all. */
	if (!plan->overrides->test || (stack->setup && !plan->overrides->setup))
		stack->problem = toolchains_problem(plan->toolchains, row->tools);
}

static void override(char **command, const char *given)
{
	if (given)
		replace(command, *given ? xstrdup(given) : NULL);
}

static void add_variables(struct strvec *out, const char *const *variables, const struct plan *plan)
{
	for (; variables && *variables; variables++) {
		const char *mark = strstr(*variables, "{home}");

		if (mark)
			strvec_pushf(out, "%.*s%s%s", (int)(mark - *variables), *variables, plan->home,
				     mark + strlen("{home}"));
		else
			strvec_push(out, *variables);
	}
}

static void add_search_paths(struct plan *plan)
{
	const struct survey *survey = plan->survey;
	AUTO_FREE char *top = survey->folder ? xformat("%s/%.*s", plan->project,
						       (int)strlen(survey->folder) - 1, survey->folder)
					     : xstrdup(plan->project);
	AUTO_FREE char *java = toolchains_prefix(plan->toolchains, TOOL_JAVA);
	AUTO_BUF path = {0};

	buf_printf(&path, "PATH=%s/venv/bin:%s/.local/bin:%s/node_modules/.bin:", plan->home, plan->home,
		   top);
	if (plan->overrides->setup)
		buf_printf(&path, "%s/.venv/bin:%s/venv/bin:%s/go/bin:%s/.cargo/bin:", top, top, plan->home,
			   plan->home);
	EACH(folder, &plan->toolchains->path)
		buf_printf(&path, "%s:", *folder);
	for (const char *const *mount = plan->overrides->mounts; mount && *mount; mount++)
		buf_printf(&path, ends_with(*mount, "/bin") ? "%s:" : "%s/bin:", *mount);
	strvec_pushf(&plan->stack->env, "%s" SYSTEM_PATH, buf_text(&path));
	if (java)
		strvec_pushf(&plan->stack->env, "JAVA_HOME=%s", java);
	/* The tree's code must win over any copy of it that set-up installed. */
	if (survey_finds(survey, "^src/.*\\.py") && !survey_has(survey, "src/__init__.py"))
		strvec_pushf(&plan->stack->env, "PYTHONPATH=%s/src:%s", top, top);
	else
		strvec_pushf(&plan->stack->env, "PYTHONPATH=%s", top);
}

/* A set-up of the user's own may use any language's tools. */
static bool sets_up(const struct plan *plan, const struct language *language)
{
	return plan->overrides->setup || language == plan->variant->language;
}

static void prepare_setup(struct plan *plan)
{
	struct stack *stack = plan->stack;
	AUTO_FREE char *commands = xformat("%s\n%s", stack->setup, stack->test ? stack->test : "");

	mirrors_trust(plan);
	for (const struct language *const *each = stack_languages; *each; each++) {
		if (!sets_up(plan, *each))
			continue;
		add_variables(&stack->setup_env, (*each)->setup_env, plan);
		strvec_push_all(&stack->keep, (*each)->keep);
		strvec_push_all(&stack->discard, (*each)->discard);
		mirrors_follow(plan, (*each)->registry);
	}
	if (plan->overrides->setup) {
		strvec_push_all(&stack->keep, install_folders);
		all_matches(&stack->keep, span_of(stack->setup),
			    "(?:--target[ =]|install.* -t |\\bvenv |virtualenv )(?:\\./)?(\\.?\\w[\\w./-]*)");
	}
	strvec_push_all(&stack->hosts, plan->overrides->hosts);
	provide_python_clients(plan, span_of(commands));
	provide_node_clients(plan, span_of(commands));
	if (plan->prelude.len) {
		strvec_pushf(&stack->setup_env, "ASSAY_PRELUDE=%s", buf_text(&plan->prelude));
		strvec_push(&stack->setup_env, RUN_PRELUDE);
	}
}

/* The files that decide what set-up installs: manifests, and any that the command names. */
static void find_inputs(struct strvec *out, const struct plan *plan)
{
	AUTO_STRVEC words = {0};

	for (const struct language *const *each = stack_languages; *each; each++)
		if (sets_up(plan, *each))
			survey_find(out, plan->survey, (*each)->manifests);
	if (plan->overrides->setup)
		survey_find(out, plan->survey,
			    "^Makefile|Gemfile(?:\\.lock)?|composer\\.(?:json|lock)|Pipfile.*");
	all_matches(&words, span_of(plan->stack->setup), "(?:\\./)?([\\w./+-]+)");
	EACH(word, &words)
		if (survey_has(plan->survey, *word))
			strvec_push(out, *word);
}

static struct digest key_of(const struct plan *plan)
{
	const struct stack *stack = plan->stack;
	struct hasher hasher = hasher_start();
	AUTO_STRVEC inputs = {0};

	hasher_add(&hasher, span_of(stack->setup));
	hasher_add(&hasher, buf_span(&plan->prelude));
	hasher_add(&hasher, span_of(stack->versions));
	hasher_add(&hasher, span_of(ASSAY_VERSION));
	hasher_add_all(&hasher, strvec_strings(&stack->keep));
	for (enum tool tool = 0; tool < TOOL_COUNT; tool++)
		if (plan->overrides->setup || (plan->variant && plan->variant->tools & 1U << tool))
			hasher_add(&hasher, span_of(plan->toolchains->programs[tool]));
	if (stack->setup)
		find_inputs(&inputs, plan);
	EACH(path, &inputs) {
		hasher_add(&hasher, span_of(*path));
		hasher_add(&hasher, survey_read(plan->survey, *path));
	}
	return hasher_finish(&hasher);
}

int stack_detect(struct stack *out, struct repo *repo, const struct oid *tree,
		 const struct stack_overrides *overrides, const char *home, const char *project,
		 struct error *err)
{
	static const struct stack_overrides none;
	AUTO_SURVEY survey = {0};
	AUTO_TOOLCHAINS toolchains = {0};
	AUTO_STACK stack = {0};

	if (survey_open(&survey, repo, tree, err) < 0)
		return -1;
	struct plan plan = {&stack,	 variant_choose(&survey),	&survey,
			    &toolchains, overrides ? overrides : &none, home,
			    project};

	toolchains_find(&toolchains, &survey);
	stack.mounts = TAKE(toolchains.mounts);
	strvec_push_all(&stack.mounts, plan.overrides->mounts);
	add_search_paths(&plan);
	for (const struct language *const *each = stack_languages; *each; each++)
		add_variables(&stack.env, (*each)->env, &plan);
	if (plan.variant)
		apply_row(&plan);
	override(&stack.setup, plan.overrides->setup);
	override(&stack.test, plan.overrides->test);
	if (stack.setup)
		prepare_setup(&plan);
	stack.key = key_of(&plan);
	buf_release(&plan.prelude);
	if (survey.failure.kind) {
		*err = survey.failure;
		return -1;
	}
	*out = TAKE(stack);
	return 0;
}
