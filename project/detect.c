/* project/detect.c: works out a stack from a recipe, the host and the user's overrides. */
#include "project/file_kind.h"
#include "project/language.h"
#include "util/path.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"

/*
 * Bash expands this variable before it reads its command. So the prelude runs, once, and the set-up command
 * stays just what the user is shown and could type.
 */
#define RUN_PRELUDE "BASH_ENV=$(mkdir /tmp/.prelude 2>/dev/null && eval \"$ASSAY_PRELUDE\" >&2)"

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
	if (*command && folder)
		replace(command, xformat("cd %s && %s", folder, *command));
}

static void find_toolchains(struct toolchains *out, const struct stack_draft *draft)
{
	for (const struct language *const *each = languages; *each; each++)
		for (size_t i = 0; i < LANGUAGE_ROWS && (*each)->toolchains[i].name; i++) {
			const struct toolchain *tool = &(*each)->toolchains[i];
			bool needed =
				*each == draft->language &&
				(draft->recipe->needs ? path_is_listed(tool->program, draft->recipe->needs)
						      : i == 0);

			toolchains_add(out, tool, needed, draft->files);
		}
}

static void apply_recipe(struct stack_draft *draft)
{
	const struct recipe *recipe = draft->recipe;
	const char *folder = draft->files->folder;
	struct stack *stack = draft->stack;

	stack->language = draft->language;
	stack->setup = xstrdup(recipe->setup);
	stack->test = xstrdup(recipe->test);
	stack->hint = xstrdup(draft->language->hint);
	if (recipe->adapt)
		recipe->adapt(draft);
	if (!stack->name)
		stack->name = name_of(draft);
	enter_folder(&stack->setup, folder);
	enter_folder(&stack->test, folder);
	if (stack->hint && folder)
		replace(&stack->hint, xformat("%s Start the command with `cd %s`.", stack->hint, folder));
	stack->versions = xstrdup(draft->toolchains->versions.data);
	/* With a test command of the user's own, a recipe that installs nothing may not be needed at all. */
	if (!draft->overrides->test || (stack->setup && !draft->overrides->setup))
		stack->problem = xstrdup(draft->toolchains->problem);
}

static void override(char **command, const char *given)
{
	if (given)
		replace(command, *given ? xstrdup(given) : NULL);
}

/* Appends each text that `out` lacks, with {home} or {root} spelled out. */
static void add_expanded(struct strvec *out, const char *const *texts, const struct stack_draft *draft)
{
	for (; texts && *texts; texts++) {
		int before = (int)strcspn(*texts, "{");
		struct span rest = span_of(*texts + before);
		const char *folder = span_eat(&rest, "{home}")	 ? draft->home
				     : span_eat(&rest, "{root}") ? draft->root
								 : "";
		AUTO_FREE char *text = xformat("%.*s%s%.*s", before, *texts, folder, SPAN_ARGS(rest));

		if (!strvec_has(out, text))
			strvec_push(out, text);
	}
}

static void add_path(struct stack_draft *draft)
{
	AUTO_STRVEC folders = {0};
	AUTO_BUF path = {0};

	for (const struct language *const *each = languages; *each; each++)
		add_expanded(&folders, (*each)->path, draft);
	for (const struct language *const *each = languages; *each && draft->overrides->setup; each++)
		add_expanded(&folders, (*each)->own_setup_path, draft);
	strvec_push_all(&folders, strvec_strings(&draft->toolchains->path));
	for (const char *const *mount = draft->overrides->mounts; mount && *mount; mount++)
		strvec_pushf(&folders, ends_with(*mount, "/bin") ? "%s" : "%s/bin", *mount);
	strvec_join(&path, &folders, ":");
	strvec_pushf(&draft->stack->env, "PATH=%s:" SYSTEM_PATH, buf_text(&path));
}

static void add_environment(struct stack_draft *draft)
{
	add_path(draft);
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

static void prepare_setup(struct stack_draft *draft)
{
	struct stack *stack = draft->stack;
	AUTO_FREE char *commands = xformat("%s\n%s", stack->setup, stack->test ? stack->test : "");

	mirrors_trust(draft);
	for (const struct language *const *each = languages; *each; each++) {
		if (!sets_up(draft, *each))
			continue;
		add_expanded(&stack->setup_env, (*each)->setup_env, draft);
		strvec_push_all(&stack->keep, (*each)->keep);
		strvec_push_all(&stack->discard, (*each)->discard);
		strvec_push_all(&stack->hosts, (*each)->hosts);
		if ((*each)->prepare_setup)
			(*each)->prepare_setup(draft);
	}
	strvec_push_all(&stack->hosts, draft->overrides->hosts);
	for (const struct language *const *each = languages; *each; each++)
		if ((*each)->install_clients)
			(*each)->install_clients(draft, span_of(commands));
	if (draft->prelude.len) {
		strvec_pushf(&stack->setup_env, "ASSAY_PRELUDE=%s", buf_text(&draft->prelude));
		strvec_push(&stack->setup_env, RUN_PRELUDE);
	}
}

/* The files that decide what set-up installs: manifests, and any that the command names. */
static void find_inputs(struct strvec *out, const struct stack_draft *draft)
{
	AUTO_STRVEC words = {0};

	for (const struct language *const *each = languages; *each; each++)
		if (sets_up(draft, *each) && (*each)->manifests)
			fileset_find(out, draft->files, (*each)->manifests);
	regex_all(&words, span_of(draft->stack->setup), "(?:\\./)?([\\w./+-]+)");
	EACH(word, &words)
		if (fileset_has(draft->files, *word))
			strvec_push(out, *word);
}

static struct digest key_of(const struct stack_draft *draft)
{
	const struct stack *stack = draft->stack;
	struct hasher hasher = hasher_start();
	AUTO_STRVEC inputs = {0};

	hasher_add(&hasher, span_of(stack->setup));
	hasher_add(&hasher, buf_span(&draft->prelude));
	hasher_add(&hasher, span_of(stack->versions));
	hasher_add(&hasher, span_of(ASSAY_VERSION));
	hasher_add_all(&hasher, strvec_strings(&stack->keep));
	EACH(found, &draft->toolchains->found)
		if (draft->overrides->setup || found->needed)
			hasher_add(&hasher, span_of(found->program));
	if (stack->setup)
		find_inputs(&inputs, draft);
	EACH(path, &inputs) {
		hasher_add(&hasher, span_of(*path));
		hasher_add(&hasher, fileset_read(draft->files, *path));
	}
	return hasher_finish(&hasher);
}

int stack_detect(struct stack *out, struct repo *repo, const struct oid *tree,
		 const struct stack_overrides *overrides, const char *home, const char *project,
		 const char *proxy, struct error *err)
{
	static const struct stack_overrides none;
	AUTO_FILESET files = {0};
	AUTO_TOOLCHAINS toolchains = {0};
	AUTO_STACK stack = {0};

	if (fileset_open(&files, repo, tree, err) < 0)
		return -1;
	struct stack_draft draft = {&stack, &files,	   &toolchains, overrides ? overrides : &none,
				    home,   .proxy = proxy};

	language_choose(&draft);
	AUTO_FREE char *root = files.folder
				       ? xformat("%s/%.*s", project, SPAN_ARGS(path_folder(files.folder)))
				       : xstrdup(project);

	draft.root = root;
	find_toolchains(&toolchains, &draft);
	stack.mounts = TAKE(toolchains.mounts);
	strvec_push_all(&stack.mounts, draft.overrides->mounts);
	add_environment(&draft);
	if (draft.recipe)
		apply_recipe(&draft);
	override(&stack.setup, draft.overrides->setup);
	override(&stack.test, draft.overrides->test);
	if (stack.setup)
		prepare_setup(&draft);
	stack.key = key_of(&draft);
	buf_release(&draft.prelude);
	if (fileset_check(&files, err) < 0)
		return -1;
	*out = TAKE(stack);
	return 0;
}
