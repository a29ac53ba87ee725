/* project/detect.c: works out a stack from a recipe, the system and the user's overrides. */
#include "project/environment/conda.h"
#include "project/environment/image.h"
#include "project/environment/packages.h"
#include "project/environment/services.h"
#include "project/environment/version_pins.h"
#include "project/file_kind.h"
#include "project/inputs.h"
#include "project/language.h"
#include "util/path.h"
#include "util/text.h"

void stack_release(struct stack *stack)
{
	char *texts[] = {stack->root,	 stack->preparation, stack->prelude,	 stack->name,
			 stack->setup,	 stack->test,	     stack->hint,	 stack->versions,
			 stack->problem, stack->finishing,   stack->image_advice};
	struct strvec *lists[] = {
		&stack->env,   &stack->setup_env, &stack->setup_secrets, &stack->mounts, &stack->setup_mounts,
		&stack->hosts, &stack->keep,	  &stack->discard,	 &stack->unmet,	 &stack->unverified};

	for (size_t i = 0; i < COUNT(texts); i++)
		free(texts[i]);
	for (size_t i = 0; i < COUNT(lists); i++)
		strvec_release(lists[i]);
	*stack = (struct stack){0};
}

bool stack_installs(const struct stack *stack)
{
	return stack->setup || stack->preparation;
}

bool stack_needs_layer(const struct stack *stack)
{
	return stack_installs(stack) || stack->finishing;
}

static char *name_of(const struct stack_draft *draft)
{
	const char *language = draft->language->name, *client = draft->recipe->client;

	if (client && draft->runner)
		return xformat("%s (%s, %s)", language, client, draft->runner);
	if (client || draft->runner)
		return xformat("%s (%s)", language, client ? client : draft->runner);
	return xstrdup(language);
}

static void enter_folder(char **command, const char *folder)
{
	AUTO_BUF word = {0};

	if (!*command || !*folder)
		return;
	buf_puts(&word, *folder == '-' ? "./" : "");
	text_shell_word(&word, folder);
	replace(command, xformat("cd %s && %s", buf_text(&word), *command));
}

static void find_toolchains(struct toolchains *out, struct stack_draft *draft)
{
	for (const struct language *const *each = languages; *each; each++)
		for (size_t i = 0; i < LANGUAGE_ROWS && (*each)->toolchains[i].name; i++) {
			const struct toolchain *tool = &(*each)->toolchains[i];
			bool needed =
				*each == draft->language &&
				(draft->recipe->needs ? path_is_listed(tool->program, draft->recipe->needs)
						      : i == 0);

			toolchains_add(out, tool, needed, draft);
		}
	toolchains_add_declared(out, draft);
}

static void apply_recipe(struct stack_draft *draft)
{
	const struct recipe *recipe = draft->recipe;
	const char *folder = draft->project->root;
	struct stack *stack = draft->stack;

	stack->setup = xstrdup(recipe->setup);
	stack->test = xstrdup(recipe->test);
	stack->hint = xstrdup(draft->language->hint);
	if (recipe->adapt)
		recipe->adapt(draft);
	if (!stack->name)
		stack->name = name_of(draft);
	enter_folder(&stack->setup, draft->project->workspace);
	enter_folder(&stack->test, folder);
	if (stack->hint && *folder)
		replace(&stack->hint, xformat("%s Start the command with `cd %s`.", stack->hint, folder));
	/* With a test command of the user's own, a recipe that installs nothing may not be needed at all. */
	if (!stack->problem && (!draft->overrides->test || (stack->setup && !draft->overrides->setup)))
		stack->problem = xstrdup(draft->toolchains->problem);
	/* It is the installers that refuse a version, so with nothing to install the tests may still pass. */
	if (!stack->problem && stack->setup && !draft->overrides->setup)
		stack->problem = xstrdup(draft->toolchains->conflict);
}

static void override(char **command, const char *given, const char *folder)
{
	if (!given)
		return;
	replace(command, *given ? xstrdup(given) : NULL);
	enter_folder(command, folder);
}

/* Appends each text that `out` lacks, with {home}, {root} or {workspace} spelled out. */
static void add_expanded(struct strvec *out, const char *const *texts, const struct stack_draft *draft)
{
	for (; texts && *texts; texts++) {
		int before = (int)strcspn(*texts, "{");
		struct span rest = span_of(*texts + before);
		const char *folder = span_eat(&rest, "{home}")	      ? draft->home
				     : span_eat(&rest, "{root}")      ? draft->root
				     : span_eat(&rest, "{workspace}") ? draft->workspace_root
								      : "";
		AUTO_FREE char *text = xformat("%.*s%s%.*s", before, *texts, folder, SPAN_ARGS(rest));

		if (!strvec_has(out, text))
			strvec_push(out, text);
	}
}

static void add_path(struct stack_draft *draft, const struct conda_path *conda)
{
	AUTO_STRVEC folders = {0};
	AUTO_BUF path = {0};

	for (const struct language *const *each = languages; *each; each++)
		add_expanded(&folders, (*each)->path, draft);
	for (const struct language *const *each = languages; *each && draft->overrides->setup; each++)
		add_expanded(&folders, (*each)->own_setup_path, draft);
	strvec_push_all(&folders, strvec_strings(&conda->before_host));
	strvec_push_all(&folders, strvec_strings(&draft->toolchains->path));
	for (const char *const *mount = draft->overrides->mounts; mount && *mount; mount++)
		strvec_pushf(&folders, ends_with(*mount, "/bin") ? "%s" : "%s/bin", *mount);
	strvec_adopt(&folders, system_search_path(&draft->system));
	strvec_push_all(&folders, strvec_strings(&conda->after_host));
	strvec_join(&path, &folders, ":");
	strvec_pushf(&draft->stack->env, "PATH=%s", buf_text(&path));
}

/* Comes last, once everything has asked for the programs that it needs. */
static void add_programs(struct stack_draft *draft)
{
	AUTO_STRVEC libraries = {0};
	AUTO_CONDA_PATH conda = {0};

	if (draft->stack->setup || draft->stack->test)
		packages_choose(&libraries, draft);
	conda_complete(&conda, draft, &libraries);
	add_path(draft, &conda);
}

static void add_environment(struct stack_draft *draft)
{
	strvec_pushf(&draft->stack->env, "HOME=%s", draft->home);
	EACH(found, &draft->toolchains->found) {
		AUTO_FREE char *prefix = found->tool->home ? toolchain_prefix(found->program) : NULL;

		if (prefix)
			strvec_pushf(&draft->stack->env, "%s=%s", found->tool->home, prefix);
	}
	for (const struct language *const *each = languages; *each; each++) {
		if ((*each)->add_env)
			(*each)->add_env(draft);
		add_expanded(&draft->stack->env, (*each)->env, draft);
	}
}

/* A set-up of the user's own may use any language's tools. */
static bool sets_up(const struct stack_draft *draft, const struct language *language)
{
	return draft->overrides->setup || language == draft->language;
}

/* `own_home` is the project's home inside the sandbox's: "", or a folder with a slash at its end. */
static void prepare_setup(struct stack_draft *draft, const char *own_home)
{
	struct stack *stack = draft->stack;
	AUTO_FREE char *commands = xformat("%s\n%s", stack->setup, stack->test ? stack->test : "");

	for (const struct language *const *each = languages; *each; each++) {
		/*
		 * These undo the variables that keep tools offline, and a set-up may call any language's
		 * tools.
		 */
		add_expanded(&stack->setup_env, (*each)->setup_env, draft);
		if (!sets_up(draft, *each))
			continue;
		strvec_push_all(&stack->keep, (*each)->keep);
		for (const char *const *path = (*each)->discard; path && *path; path++)
			strvec_pushf(&stack->discard, "%s%s", own_home, *path);
		strvec_push_all(&stack->hosts, (*each)->hosts);
		if ((*each)->prepare_setup)
			(*each)->prepare_setup(draft);
	}
	strvec_push_all(&stack->hosts, draft->overrides->hosts);
	for (const struct language *const *each = languages; *each; each++)
		if ((*each)->install_clients)
			(*each)->install_clients(draft, span_of(commands));
}

static char *finishing_of(const struct stack_draft *draft)
{
	struct buf script = {0};

	if (draft->language && draft->language->finish_layer)
		draft->language->finish_layer(&script, draft);
	return script.data;
}

static struct digest key_of(const struct stack_draft *draft)
{
	const struct stack *stack = draft->stack;
	struct hasher hasher = hasher_start();
	AUTO_STRVEC inputs = {0};

	hasher_add(&hasher, span_of(stack->setup));
	hasher_add(&hasher, buf_span(&draft->preparation));
	if (stack->finishing)
		hasher_add(&hasher, span_of(stack->finishing));
	if (draft->system.root)
		hasher_add(&hasher, span_of(draft->system.key));
	hasher_add(&hasher, span_of(stack->versions));
	hasher_add(&hasher, span_of(ASSAY_VERSION));
	hasher_add_all(&hasher, strvec_strings(&stack->keep));
	for (const char *const *variable = draft->overrides->env; variable && *variable; variable++)
		hasher_add(&hasher, span_of(*variable));
	EACH(found, &draft->toolchains->found)
		if (draft->overrides->setup || found->needed)
			hasher_add(&hasher, span_of(found->program));
	inputs_find(&inputs, draft);
	EACH(path, &inputs) {
		hasher_add(&hasher, span_of(*path));
		hasher_add(&hasher, fileset_read(draft->tree, *path));
	}
	return hasher_finish(&hasher);
}

/* The files below `folder`, in `storage` unless they are the whole tree. */
static struct fileset *files_in(struct fileset *storage, struct fileset *tree, const char *folder)
{
	AUTO_FREE char *start = xformat("%s/", folder);

	if (!*folder)
		return tree;
	fileset_narrow(storage, tree, start);
	return storage;
}

static char *below(const char *start, const char *folder)
{
	return xformat("%s%s%s", start, *folder ? "/" : "", folder);
}

/* Spelled so that it is safe in PATH and needs no quotes. */
static char *own_home_of(const char *workspace)
{
	return *workspace ? xformat("projects/%.12s/", digest_of(span_of(workspace)).hex) : xstrdup("");
}

static void draft_release(struct stack_draft *draft)
{
	declarations_release(&draft->declared);
	strvec_release(&draft->tools);
	strvec_release(&draft->inputs);
	buf_release(&draft->preparation);
	buf_release(&draft->prelude);
}

static void complete(struct stack_draft *draft, struct toolchains *toolchains, const char *own_home)
{
	struct stack *stack = draft->stack;

	declarations_read(draft);
	if (draft->language && draft->language->read_needs)
		draft->language->read_needs(draft);
	version_pins_read(draft);
	find_toolchains(toolchains, draft);
	stack->versions = xstrdup(toolchains->versions.data);
	stack->mounts = TAKE(toolchains->mounts);
	strvec_push_all(&stack->mounts, draft->overrides->mounts);
	add_environment(draft);
	if (draft->recipe)
		apply_recipe(draft);
	override(&stack->setup, draft->overrides->setup, stack->root);
	override(&stack->test, draft->overrides->test, stack->root);
	if (stack->setup)
		prepare_setup(draft, own_home);
	services_add(draft);
	add_programs(draft);
	if (stack->setup || draft->preparation.len)
		mirrors_trust(draft);
	strvec_push_all(&stack->env, strvec_strings(&draft->declared.env));
	image_add_variables(draft);
	image_suggest(draft);
	stack->finishing = finishing_of(draft);
	stack->key = key_of(draft);
	stack->preparation = xstrdup(draft->preparation.data);
	stack->prelude = xstrdup(draft->prelude.data);
}

int stack_detect(struct stack *out, struct fileset *tree, const struct project *project,
		 const struct stack_overrides *overrides, const struct stack_places *places,
		 struct error *err)
{
	static const struct stack_overrides none;
	AUTO_FILESET files = {0};
	AUTO_FILESET workspace = {0};
	AUTO_TOOLCHAINS toolchains = {0};
	AUTO_STACK stack = {xstrdup(project->root), .language = project->language};
	AUTO_FREE char *own_home = own_home_of(project->workspace);
	AUTO_FREE char *home = below(places->home, own_home);
	AUTO_FREE char *root = below(places->top, project->root);
	AUTO_FREE char *workspace_root = below(places->top, project->workspace);
	AUTO(draft_release)
	struct stack_draft draft = {
		.stack = &stack,
		.project = project,
		.files = files_in(&files, tree, project->root),
		.tree = tree,
		.toolchains = &toolchains,
		.overrides = overrides ? overrides : &none,
		.system = places->system,
		.home = home,
		.root = root,
		.workspace_root = workspace_root,
		.top = places->top,
		.proxy = places->proxy,
	};

	draft.system.repo = tree->repo;
	if (*own_home)
		home[strlen(home) - 1] = '\0';
	draft.workspace = streq(project->root, project->workspace)
				  ? draft.files
				  : files_in(&workspace, tree, project->workspace);
	draft.recipe = language_recipe(project->language, draft.workspace);
	draft.language = draft.recipe ? project->language : NULL;
	complete(&draft, &toolchains, own_home);
	if (fileset_check(&files, err) < 0 || fileset_check(&workspace, err) < 0 ||
	    fileset_check(tree, err) < 0)
		return -1;
	*out = TAKE(stack);
	return 0;
}
