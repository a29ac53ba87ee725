#include "project/environment/conda.h"

#include "project/environment/conda_channel.h"
#include "project/environment/host.h"
#include "project/environment/installations.h"
#include "util/embed.h"
#include "util/path.h"
#include "util/text.h"

EMBED(shell_functions, "project/environment/conda.sh")

static const struct toolchain micromamba = {
	"micromamba", "micromamba", .installs = STRINGS(MANAGED("micromamba", "micromamba")), .alone = true};

/* Its installer defines a shell function and MAMBA_EXE, and need not add to PATH. */
static char *find_micromamba(const struct repo *repo)
{
	const struct system host = {.repo = repo};
	AUTO_FREE char *program = installation_default(&micromamba, &host);

	for (const char *const *place = STRINGS("$MAMBA_EXE", "~/.local/bin/micromamba"); !program && *place;
	     place++) {
		AUTO_FREE char *path = host_path(*place);

		if (path && streq(path_name(path), micromamba.program))
			program = installation_at(&micromamba, path, &host);
	}
	return TAKE(program);
}

bool conda_is_available(const struct stack_draft *draft)
{
	AUTO_FREE char *program = find_micromamba(draft->files->repo);

	return program;
}

void conda_require(struct stack_draft *draft, const char *package, const char *what, const char *debian)
{
	if (conda_is_available(draft)) {
		if (!strvec_has(&draft->tools, package))
			strvec_push(&draft->tools, package);
	} else if (!draft->stack->problem) {
		AUTO_FREE char *source = debian ? xformat(" (Debian's package is %s)", debian) : xstrdup("");

		draft->stack->problem =
			xformat("this project needs %s, which %s lacks; install it%s, " CONDA_REMEDY, what,
				system_name(&draft->system), source);
	}
}

/* A prefix is named by what it holds, so that two layers never lay different files over each other. */
static char *prefix_for(const struct stack_draft *draft, const char *kind, const struct strvec *packages)
{
	struct hasher hasher = hasher_start();

	hasher_add_all(&hasher, strvec_strings(packages));
	return xformat("%s/.tools/%s-%.8s", draft->home, kind, hasher_finish(&hasher).hex);
}

static void add_call(struct buf *script, const char *function, const char *prefix, const char *const *words)
{
	buf_printf(script, "%s %s", function, prefix);
	for (; words && *words; words++) {
		buf_putc(script, ' ');
		text_shell_word(script, *words);
	}
}

/*
 * Some packages set variables, such as JAVA_HOME. CONDA_PREFIX must not stay set, or uv and maturin act on
 * it.
 */
static void add_activation(struct buf *script, const char *prefix)
{
	buf_printf(script,
		   "for _script in %s/etc/conda/activate.d/*.sh; do\n"
		   "\t[ ! -e \"$_script\" ] || CONDA_PREFIX=%s . \"$_script\" >/dev/null\n"
		   "done\n",
		   prefix, prefix);
}

char *conda_add_toolchain(struct stack_draft *draft, const struct toolchain *tool, const struct strvec *specs,
			  bool optional)
{
	AUTO_FREE char *prefix = prefix_for(draft, tool->package, specs);
	struct buf *script = &draft->preparation;

	EACH(spec, specs) {
		add_call(script, "conda_try", prefix, STRINGS(*spec, tool->on_jvm ? "--no-deps" : NULL));
		buf_puts(script, " || ");
	}
	if (optional)
		buf_printf(script, "echo 'conda-forge has no %s that fits; using the installed one'\n",
			   tool->name);
	else
		buf_printf(script, "conda_fail '%s'\n", tool->name);
	if (tool->use_cc && system_has_program(&draft->system, "cc")) {
		strvec_push_all(&draft->stack->env, tool->use_cc);
	} else {
		add_activation(script, prefix);
		add_activation(&draft->prelude, prefix);
	}
	return xformat("%s/bin", prefix);
}

void conda_path_release(struct conda_path *path)
{
	strvec_release(&path->before_host);
	strvec_release(&path->after_host);
}

/* The tools share a prefix, so that an extension finds its server and a compiler its libraries. */
static void add_tools(struct buf *script, struct buf *prelude, struct conda_path *path,
		      struct stack_draft *draft)
{
	AUTO_STRVEC names = {0};
	AUTO_BUF listed = {0};

	strvec_sort(&draft->tools);
	AUTO_FREE char *prefix = prefix_for(draft, "programs", &draft->tools);

	EACH(tool, &draft->tools)
		strvec_pushf(&names, "%.*s", (int)strcspn(*tool, " =<>!~"), *tool);
	strvec_join(&listed, &names, ", ");
	add_call(script, "conda_try", prefix, strvec_strings(&draft->tools));
	buf_puts(script, " || conda_fail ");
	text_shell_word(script, buf_text(&listed));
	add_call(script, "\nconda_link_programs", prefix, strvec_strings(&names));
	buf_putc(script, '\n');
	add_activation(script, prefix);
	add_activation(prelude, prefix);
	strvec_pushf(&path->before_host, "%s/preferred", prefix);
	strvec_pushf(&path->after_host, "%s/bin", prefix);
}

/* What is linked to these libraries records their folder, so that it gets their own dependencies too. */
static void add_libraries(struct buf *script, struct conda_path *path, struct stack_draft *draft,
			  const struct strvec *libraries)
{
	AUTO_FREE char *prefix = prefix_for(draft, "libraries", libraries);
	struct strvec *env = &draft->stack->env;

	add_call(script, "conda_try_each", prefix, strvec_strings(libraries));
	buf_printf(script, "\nconda_link_libraries %s\n", prefix);
	strvec_pushf(env, "C_INCLUDE_PATH=%s/include", prefix);
	strvec_pushf(env, "CPLUS_INCLUDE_PATH=%s/include", prefix);
	strvec_pushf(env, "LIBRARY_PATH=%s/lib", prefix);
	strvec_pushf(env, "LD_RUN_PATH=%s/lib", prefix);
	strvec_pushf(env, "LDFLAGS=-Wl,--disable-new-dtags,-rpath,%s/lib", prefix);
	strvec_pushf(env, "LD_LIBRARY_PATH=%s/missing", prefix);
	strvec_pushf(env, "PKG_CONFIG_PATH=%s/lib/pkgconfig:%s/share/pkgconfig", prefix, prefix);
	strvec_pushf(env, "CMAKE_PREFIX_PATH=%s", prefix);
	strvec_pushf(&path->after_host, "%s/bin", prefix);
}

static bool has_toolchain(const struct stack_draft *draft)
{
	EACH(found, &draft->toolchains->found)
		if (found->source == TOOL_CONDA)
			return true;
	return false;
}

static void prepend(struct buf *script, struct buf *first)
{
	if (!first->len)
		return;
	buf_add(first, buf_span(script));
	buf_release(script);
	*script = TAKE(*first);
}

void conda_complete(struct conda_path *out, struct stack_draft *draft, const struct strvec *libraries)
{
	bool used = draft->tools.len || libraries->len || has_toolchain(draft);
	AUTO_FREE char *program = used ? find_micromamba(draft->files->repo) : NULL;
	AUTO_BUF script = {0};
	AUTO_BUF prelude = {0};

	if (!program)
		return;
	system_show_host(&draft->stack->setup_mounts, &draft->system, program);
	strvec_pushf(&draft->stack->setup_env, "ASSAY_MICROMAMBA=%s", program);
	conda_channel_pass(draft);
	buf_add(&script, shell_functions());
	if (draft->tools.len)
		add_tools(&script, &prelude, out, draft);
	if (libraries->len)
		add_libraries(&script, out, draft, libraries);
	prepend(&draft->preparation, &script);
	prepend(&draft->prelude, &prelude);
	buf_end_line(&draft->preparation);
	buf_puts(&draft->preparation, "conda_clean\n");
}
