#include "project/environment/toolchain.h"

#include "project/environment/conda.h"
#include "project/environment/installations.h"
#include "project/environment/version_needs.h"
#include "util/path.h"
#include "util/root.h"
#include "util/text.h"

#define LINKS ".toolchains/bin" /* below the home */

/* Tools that no recipe needs, which are looked for only in a project that declares their version. */
static const struct toolchain declared_tools[] = {
	{"Ruby", "ruby", "ruby", .choice = "~/.rbenv/version",
	 .installs = STRINGS("~/.rbenv/versions/", "~/.rubies/ruby-", MANAGED("ruby", "ruby"))},
	{"PHP", "php", "php", .installs = STRINGS(MANAGED("php", "php"))},
	{"Deno", "deno", "deno", .installs = STRINGS(MANAGED("deno", "deno")), .alone = true,
	 .compatible = true},
};

struct installation {
	char *program; /* NULL if there is none */
	char *version; /* as the program gives it; NULL if it does not, or was not asked */
	uint64_t number;
	bool by_name; /* a version manager keeps it under the very name that was asked for */
};

#define AUTO_INSTALLATION AUTO(installation_release) struct installation

static void installation_release(struct installation *installation)
{
	free(installation->program);
	free(installation->version);
	*installation = (struct installation){0};
}

static struct installation examine(const struct toolchain *tool, char *program, const struct system *system)
{
	char *version = program ? installation_version(tool, program, system) : NULL;

	return (struct installation){program, version, version_parse(version, tool->package)};
}

/* A program that does not tell its version gets the benefit of the doubt. */
static bool is_in(const struct installation *installation, const struct version_range *range)
{
	return installation->program && (!installation->number || range_has(range, installation->number));
}

static int merit(const struct installation *installation, const struct version_needs *needs)
{
	return is_in(installation, &needs->wanted) + is_in(installation, &needs->allowed);
}

static uint64_t series_apart(uint64_t a, uint64_t b, const struct toolchain *tool)
{
	return MAX(a, b) / version_series(tool) - MIN(a, b) / version_series(tool);
}

/* Of the installations that do better than the user's default, takes the one closest to it. */
static void improve(struct installation *best, const struct version_needs *needs, const struct system *system)
{
	const struct toolchain *tool = needs->tool;
	uint64_t usual = best->program ? best->number : VERSION_ENDLESS;
	int to_beat = best->program ? merit(best, needs) : -1;
	AUTO_STRVEC programs = {0};

	installations_list(&programs, tool, system);
	EACH(program, &programs) {
		AUTO_INSTALLATION next = examine(tool, xstrdup(*program), system);
		int gain = merit(&next, needs) - merit(best, needs);

		if (!next.number || merit(&next, needs) <= to_beat || gain < 0)
			continue;
		if (gain || !best->program ||
		    series_apart(next.number, usual, tool) < series_apart(best->number, usual, tool)) {
			installation_release(best);
			*best = TAKE(next);
		}
	}
}

static struct installation best_installed(const struct version_needs *needs, const struct system *system)
{
	const struct toolchain *tool = needs->tool;
	const char *names[] = {tool->variable ? system_variable(system, tool->variable) : NULL,
			       needs->pin ? needs->pin->range : NULL};

	for (size_t i = 0; i < COUNT(names); i++) {
		AUTO_INSTALLATION named = examine(tool, installation_named(tool, names[i], system), system);

		named.by_name = true;
		/*
		 * A shim passes its variable on to whatever it starts, so alone it does not overrule CI's
		 * versions.
		 */
		if (is_in(&named, needs->pin ? &needs->allowed : &needs->wanted))
			return TAKE(named);
	}
	struct installation best = examine(tool, installation_default(tool, system), system);

	if (!is_in(&best, &needs->wanted))
		improve(&best, needs, system);
	return best;
}

/* Puts an installed program on the guest's PATH, under the name by which commands call it. */
static void adopt(struct toolchains *toolchains, struct found_tool *found, const char *program,
		  struct stack_draft *draft)
{
	const struct toolchain *tool = found->tool;
	AUTO_FREE char *folder = span_dup(path_folder(program));
	AUTO_FREE char *plain = xformat("%s/%s", folder, tool->program);
	AUTO_FREE char *meant = root_resolve(draft->system.root, plain);
	AUTO_FREE char *usual = system_find_program(&draft->system, tool->program);
	AUTO_FREE char *reached = usual ? root_resolve(draft->system.root, usual) : NULL;
	bool is_in_system = streq(folder, "/usr/bin") || streq(folder, "/usr/local/bin");

	found->source = TOOL_INSTALLED;
	found->program = xstrdup(program);
	installation_show(&toolchains->mounts, tool, program, &draft->system);
	/* An image's PATH may lead to it through a virtual environment, which its own folder would hide. */
	if (draft->system.root && streq(reached, program))
		return;
	/* The name may mean another version, as python3 does beside python3.12. */
	if (found->needed && starts_with(program, plain) && !streq(is_in_system ? reached : meant, program)) {
		buf_puts(&draft->preparation, "mkdir -p ~/" LINKS " && ln -sf ");
		text_shell_word(&draft->preparation, program);
		buf_printf(&draft->preparation, " ~/" LINKS "/%s\n", tool->program);
		replace(&folder, xformat("%s/" LINKS, draft->home));
		is_in_system = false;
	}
	if (!is_in_system)
		strvec_push_new(&toolchains->path, STRINGS(folder));
}

static void add_spec(struct strvec *specs, const char *package, const struct version_range *range)
{
	AUTO_BUF spec = {0};

	buf_puts(&spec, package);
	range_print(&spec, range);
	if (range->len && !strvec_has(specs, buf_text(&spec)))
		strvec_push(specs, buf_text(&spec));
}

/*
 * What to ask of conda-forge, best first. If the host's is too old, that is the oldest series that will do,
 * since the project's dependencies may not support the newest yet.
 */
static void list_specs(struct strvec *out, const struct version_needs *needs, const struct installation *host,
		       bool optional)
{
	uint64_t series = version_series(needs->tool);
	struct version_interval bounds = range_bounds(&needs->wanted, series, series);
	struct version_range oldest = range_between(bounds.low, bounds.low + series);
	struct version_range wider = range_between(bounds.low, bounds.high);

	oldest = range_intersect(&oldest, &needs->wanted);
	wider = range_intersect(&wider, &needs->allowed);
	if (bounds.low && (host->program ? host->number < bounds.low + series : needs->pin != NULL))
		add_spec(out, needs->tool->package, &oldest);
	add_spec(out, needs->tool->package, &needs->wanted);
	add_spec(out, needs->tool->package, &wider);
	if (!optional)
		add_spec(out, needs->tool->package, &needs->allowed);
}

static void add_version(struct toolchains *toolchains, const struct toolchain *tool, const char *version)
{
	if (version)
		buf_printf(&toolchains->versions, "%s%s %s", toolchains->versions.len ? ", " : "", tool->name,
			   version);
}

/* Whether the host's installation may be used, if there is no better one. */
static bool is_usable(const struct installation *host, const struct version_needs *needs)
{
	return is_in(host, &needs->allowed) || (host->program && needs->tool->lenient && !needs->choice);
}

static void download(struct toolchains *toolchains, struct found_tool *found,
		     const struct version_needs *needs, const struct installation *host,
		     struct stack_draft *draft)
{
	const struct toolchain *tool = found->tool;
	bool optional = is_usable(host, needs);
	AUTO_STRVEC specs = {0};
	AUTO_BUF version = {0};

	list_specs(&specs, needs, host, optional);
	strvec_adopt(&toolchains->path, conda_add_toolchain(draft, tool, &specs, optional));
	range_print(&version, &needs->wanted);
	buf_puts(&version, version.len ? " from conda-forge" : "from conda-forge");
	if (optional) {
		adopt(toolchains, found, host->program, draft);
		replace(&found->program, NULL);
		buf_printf(&version, " or else %s", host->version);
	}
	/* At worst the project gets the host's, or else the oldest that it allows. */
	version_needs_missed(&draft->stack->unverified, needs,
			     optional ? host->number : needs->allowed.intervals[0].low, VERSION_TESTED);
	found->source = TOOL_CONDA;
	add_version(toolchains, tool, buf_text(&version));
}

static void report_missing(struct toolchains *toolchains, const struct version_needs *needs,
			   const struct installation *host, const struct stack_draft *draft)
{
	const struct toolchain *tool = needs->tool;
	struct stack *stack = draft->stack;
	char **slot = needs->choice   ? &stack->problem
		      : host->program ? &toolchains->conflict
				      : &toolchains->problem;
	AUTO_STRVEC missed = {0};
	AUTO_BUF text = {0};

	if (*slot)
		return;
	version_needs_missed(&missed, needs, host->number, host->program ? VERSION_REQUIRED : VERSION_TESTED);
	strvec_join(&text, &missed, " and ");
	if (!missed.len)
		buf_printf(&text, "this project needs %s", tool->name);
	if (!needs->allowed.len)
		buf_puts(
			&text,
			", but no version meets all that the manifests require; choose one with 'tools' in .assay");
	else if (draft->system.root)
		buf_printf(&text, ", but the image has %s %s; use an image that has it",
			   host->program ? "only" : "no", host->program ? host->version : tool->program);
	else if (host->program)
		buf_printf(&text, ", but there is only %s; install that version", host->version);
	else
		buf_printf(&text, ", but '%s' is not on PATH; install it, or add its folder to PATH",
			   tool->program);
	if (tool->package && needs->allowed.len)
		buf_puts(&text, ", " CONDA_REMEDY);
	*slot = buf_take(&text);
}

/* Records what `host` does not meet. If it was chosen by name, only a requirement is worth a notice. */
static void report_unmet(const struct found_tool *found, const struct version_needs *needs,
			 const struct installation *host, struct stack *stack)
{
	bool chosen = needs->choice || host->by_name;
	AUTO_STRVEC missed = {0};

	if (!host->number)
		return;
	if (chosen) {
		version_needs_missed(&missed, needs, host->number, VERSION_REQUIRED);
		version_needs_missed(&stack->unverified, needs, host->number, VERSION_PINNED);
	} else {
		version_needs_missed(&missed, needs, host->number,
				     found->needed ? VERSION_TESTED : VERSION_PINNED);
	}
	EACH(request, &missed)
		strvec_pushf(&stack->unmet, "%s, but there is only %s", *request, host->version);
}

/*
 * One that the manifests allow is as good as the one that CI happens to use, if the tool is compatible or the
 * user has chosen the image that it is in.
 */
static bool is_good(const struct installation *host, const struct version_needs *needs,
		    const struct system *system)
{
	bool any_will_do = (needs->tool->compatible && !needs->pin) || (system->root && !needs->choice);

	return host->by_name || is_in(host, any_will_do ? &needs->allowed : &needs->wanted);
}

static void choose(struct toolchains *toolchains, struct found_tool *found, const struct version_needs *needs,
		   struct stack_draft *draft)
{
	const struct toolchain *tool = found->tool;
	AUTO_INSTALLATION host = best_installed(needs, &draft->system);
	bool lacking = found->needed && !is_good(&host, needs, &draft->system);

	if (lacking && tool->package && needs->allowed.len && conda_is_available(draft)) {
		download(toolchains, found, needs, &host, draft);
		return;
	}
	if (lacking && tool->wrapper && needs->pin && !needs->choice &&
	    fileset_has(draft->workspace, tool->wrapper)) {
		found->source = TOOL_WRAPPER;
		add_version(toolchains, tool, needs->pin->range);
		return;
	}
	if (host.program)
		adopt(toolchains, found, host.program, draft);
	if (found->needed)
		add_version(toolchains, tool, host.version);
	if (lacking && !is_usable(&host, needs))
		report_missing(toolchains, needs, &host, draft);
	report_unmet(found, needs, &host, draft->stack);
}

void toolchains_add(struct toolchains *toolchains, const struct toolchain *tool, bool needed,
		    struct stack_draft *draft)
{
	struct version_needs needs = version_needs_of(&draft->declared, tool);
	struct found_tool *found = PUSH(&toolchains->found);

	*found = (struct found_tool){tool, .needed = needed || needs.choice};
	if (found->needed || needs.any) {
		choose(toolchains, found, &needs, draft);
		return;
	}
	/* Nothing depends on its version, so it is not asked for one. */
	AUTO_FREE char *program =
		tool->variable ? installation_named(tool, system_variable(&draft->system, tool->variable),
						    &draft->system)
			       : NULL;

	if (!program)
		program = installation_default(tool, &draft->system);
	if (program)
		adopt(toolchains, found, program, draft);
}

static bool has_package(const struct toolchains *toolchains, const char *package)
{
	EACH(found, &toolchains->found)
		if (streq(found->tool->package, package))
			return true;
	return false;
}

/* The host's copy of a tool that assay does not know is never run, so its version cannot be asked. */
static void add_unknown(const struct declared_version *choice, struct stack_draft *draft)
{
	AUTO_FREE char *what = xformat("%s (%s)", choice->tool, choice->source);
	AUTO_BUF spec = {0};
	struct version_range range;

	range_parse(&range, choice->range, choice->tool);
	buf_puts(&spec, choice->tool);
	range_print(&spec, &range);
	if (!streq(buf_text(&spec), choice->tool) || !system_has_program(&draft->system, choice->tool))
		conda_require(draft, buf_text(&spec), what, NULL);
}

void toolchains_add_declared(struct toolchains *toolchains, struct stack_draft *draft)
{
	for (const struct toolchain *tool = declared_tools; tool < declared_tools + COUNT(declared_tools);
	     tool++)
		if (!has_package(toolchains, tool->package) && version_needs_of(&draft->declared, tool).any)
			toolchains_add(toolchains, tool, false, draft);
	EACH(declared, &draft->declared.versions) {
		if (has_package(toolchains, version_tool(declared->tool)))
			continue;
		if (declared->weight == VERSION_CHOSEN)
			add_unknown(declared, draft);
		else
			strvec_pushf(&draft->stack->unverified, "%s asks for %s %.200s", declared->source,
				     declared->tool, declared->range);
	}
}

void toolchains_release(struct toolchains *toolchains)
{
	EACH(found, &toolchains->found)
		free(found->program);
	array_release(&toolchains->found);
	strvec_release(&toolchains->mounts);
	strvec_release(&toolchains->path);
	buf_release(&toolchains->versions);
	free(toolchains->problem);
	free(toolchains->conflict);
}

static const struct found_tool *find_program(const struct toolchains *toolchains, const char *name)
{
	static const struct found_tool none;

	EACH(found, &toolchains->found)
		if (streq(found->tool->program, name))
			return found;
	return &none;
}

enum tool_source toolchains_source(const struct toolchains *toolchains, const char *name)
{
	return find_program(toolchains, name)->source;
}

const char *toolchains_program(const struct toolchains *toolchains, const char *name)
{
	return find_program(toolchains, name)->program;
}

char *toolchain_prefix(const char *program)
{
	struct span folder = path_folder(program ? program : "");

	return span_ends(folder, "/bin") ? span_dup(span_head(folder, folder.len - strlen("/bin"))) : NULL;
}
