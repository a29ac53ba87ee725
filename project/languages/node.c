/* project/languages/node.c: fits the Node rows to a project. */
#include "project/table.h"
#include "util/json.h"

#define SCRIPT_DEPTH 3
#define SCRIPT_STEPS 32
#define TEST_FILES "[^/\\n]*[._-]test\\.[cm]?js|test(?:-[^/\\n]*)?\\.[cm]?js|test/.*\\.[cm]?js"
#define CALLS_SCRIPT "^(?:npm run(?:-script)?|pnpm(?: run)?|yarn(?: run)?) (?:-s )?([\\w:.-]+)$"

/* A step that judges style or coverage would fail on a proof's file, or hide the tests behind it. */
#define CHECKS_STYLE                                                                                           \
	"^(?:npx |(?:npm|pnpm|yarn) (?:run )?)?(?:[\\w:-]*(?:lint|format|prettier)[\\w:-]*|xo|standard|biome|" \
	"tsd|jshint)(?: |$)"

static const struct runner {
	const char *name;
	const char *pattern; /* of a step that calls it */
	const char *naming;  /* the flag that makes it name each test */
	const char *alone;   /* how it runs one file; NULL if as the step does, whose settings matter */
} runners[] = {
	{"vitest", "\\bvitest(?: |$)", " --reporter=verbose", "npx vitest run"},
	{"jest", "\\bjest(?:\\.js)?(?: |$)", " --verbose", NULL},
	{"node --test", "\\bnode\\b.* --test(?: |$)", "", "node --test"},
	{"mocha", "\\b_?mocha(?: |$)", "", "npx mocha"},
	{"ava", "\\bava(?: |$)", "", "npx ava"},
	{"tap", "\\btap(?: |$)", "", "node"},
	{"tape", "\\btape(?: |$)", "", "node"},
};

/* Appends the steps of a script, with those of the scripts that it calls in their places. */
static void add_steps(struct strvec *out, const cJSON *scripts, const char *name, int depth)
{
	AUTO_STRVEC steps = {0};

	all_matches(&steps, span_of(json_text(scripts, name)),
		    "(?:^|&&) *((?:\"[^\"]*\"|'[^']*'|(?! *&&).)+)");
	for (size_t i = 0; i < MIN(steps.len, SCRIPT_STEPS) && out->len < SCRIPT_STEPS; i++) {
		struct span step = span_of(steps.items[i]);
		AUTO_FREE char *called = first_match(step, CALLS_SCRIPT);

		if (mentions(step, CHECKS_STYLE))
			continue;
		if (called && depth < SCRIPT_DEPTH && json_text(scripts, called))
			add_steps(out, scripts, called, depth + 1);
		else
			strvec_push(out, steps.items[i]);
	}
}

static bool depends_on(const cJSON *package, const char *name)
{
	return json_get(json_get(package, "devDependencies"), name) ||
	       json_get(json_get(package, "dependencies"), name);
}

static bool is_workspace(const struct survey *survey, const cJSON *package)
{
	return json_get(package, "workspaces") ||
	       (survey_has(survey, "pnpm-workspace.yaml") && survey_finds(survey, "[^/\\n]+/package\\.json"));
}

static bool has_dependencies(const struct survey *survey, const cJSON *package)
{
	return cJSON_GetArraySize(json_get(package, "dependencies")) ||
	       cJSON_GetArraySize(json_get(package, "devDependencies")) ||
	       cJSON_GetArraySize(json_get(package, "optionalDependencies")) || is_workspace(survey, package);
}

/* Whether tests load the package by its name, by its folder, or from `output`, and not just its sources. */
static bool tests_import(struct survey *survey, const cJSON *package, const char *output)
{
	AUTO_FREE char *name = first_match(span_of(json_text(package, "name")), "\\A[\\w@./-]{1,214}\\z");
	AUTO_FREE char *pattern =
		xformat("(?:from |require\\(|import\\()[\"'](?:[./]+|%s(?:/[\\w/.-]*)?)[\"']|[\"'/]%s[\"'/]",
			name ? name : "", output);

	return survey_any_mentions(
		survey, "(?:[^/\\n]*[._-](?:test|spec)|test|(?:tests?|__tests__)/[^/\\n]*)\\.[cm]?[jt]sx?",
		pattern);
}

/* The layer keeps no build output, so what imports the built package must build it first. */
static bool needs_build(struct survey *survey, const cJSON *package, const struct strvec *steps)
{
	AUTO_BUF suite = {0};

	strvec_join(&suite, steps, "\n");
	const char *build = json_text(json_get(package, "scripts"), "build");

	if (!build || strstr(buf_text(&suite), build))
		return false;
	if (is_workspace(survey, package) || mentions(buf_span(&suite), "\\b(?:dist|build)/"))
		return true;
	AUTO_FREE char *output =
		first_match(survey_read(survey, "package.json"),
			    "\"(?:main|exports|import|require|default)\": *\"(?:\\./)?(\\w+)/");
	AUTO_FREE char *tracked = output ? xformat("^%s/.*", output) : NULL;

	return tracked && !survey_finds(survey, tracked) && tests_import(survey, package, output);
}

static void add_suite_steps(struct strvec *steps, const struct survey *survey, const cJSON *package)
{
	const cJSON *scripts = json_get(package, "scripts");
	const char *script = json_text(scripts, "test");

	if (script && !strstr(script, "no test specified")) {
		add_steps(steps, scripts, "pretest", 0);
		add_steps(steps, scripts, "test", 0);
	} else if (depends_on(package, "vitest")) {
		strvec_push(steps, "vitest run");
	} else if (depends_on(package, "jest")) {
		strvec_push(steps, "jest");
	} else if (survey_finds(survey, TEST_FILES)) {
		strvec_push(steps, "node --test");
	}
}

/* Makes the step that calls a known runner name its tests. Returns how to run one file. */
static char *adapt_runner(struct plan *plan, struct strvec *steps)
{
	EACH(step, steps)
		for (const struct runner *runner = runners; runner < runners + COUNT(runners); runner++) {
			if (!mentions(span_of(*step), runner->pattern))
				continue;
			char *alone = runner->alone ? xstrdup(runner->alone)
						    : xformat("%s --coverage=false --runTestsByPath", *step);

			plan->runner = runner->name;
			if (!mentions(span_of(*step), "[|;>]|--reporter|--verbose"))
				replace(step, xformat("%s%s", *step, runner->naming));
			return alone;
		}
	return xstrdup("node");
}

void refine_node(struct plan *plan)
{
	struct stack *stack = plan->stack;
	AUTO_JSON *package = NULL;
	AUTO_STRVEC steps = {0};
	AUTO_BUF suite = {0};

	/* A manifest that does not parse is left for set-up to complain of. */
	if (json_parse(&package, survey_read(plan->survey, "package.json"), &(struct error){0}) == 0 &&
	    !has_dependencies(plan->survey, package))
		replace(&stack->setup, NULL);
	add_suite_steps(&steps, plan->survey, package);
	AUTO_FREE char *alone = adapt_runner(plan, &steps);
	AUTO_FREE char *build = needs_build(plan->survey, package, &steps)
					? xformat("%s run build && ", plan->variant->client)
					: NULL;

	strvec_join(&suite, &steps, " && ");
	if (strstr(buf_text(&suite), "$npm_"))
		stack->test = xformat("%s%s test", build ? build : "", plan->variant->client);
	else if (suite.len)
		stack->test = xformat("%s%s", build ? build : "", buf_text(&suite));
	stack->hint = xformat(
		"Add a new test file, named and placed like the others, and run it with `%s FILE`.%s%s%s",
		alone, build ? " If it imports built files, start with `" : "", build ? build : "",
		build ? "`." : "");
	/* Runners then neither watch nor write snapshots; and Yarn lays out what `node` can load unaided. */
	strvec_push_all(&stack->env, STRINGS("CI=true", "YARN_NODE_LINKER=node-modules"));
}

/* The version that the project names, else the one that goes with its lock file. */
static char *client_version(struct survey *survey, const char *client)
{
	AUTO_FREE char *pattern = xformat("\"packageManager\": *\"%s@(\\d[\\w.-]*)", client);
	char *named = first_match(survey_read(survey, "package.json"), pattern);

	if (named)
		return named;
	if (streq(client, "yarn"))
		return xstrdup(survey_mentions(survey, "yarn.lock", "^__metadata:") ? "4" : "1");
	AUTO_FREE char *format =
		first_match(survey_read(survey, "pnpm-lock.yaml"), "^lockfileVersion: '?(\\d+)");

	if (streq(format, "5"))
		return xstrdup("7");
	return xstrdup(streq(format, "6") ? "8" : "10");
}

void provide_node_clients(struct plan *plan, struct span commands)
{
	AUTO_FREE char *client = first_match(commands, "(?:^|[;&|(]) *(pnpm|yarn)\\b");

	if (!client)
		return;
	AUTO_FREE char *version = client_version(plan->survey, client);
	bool berry = streq(client, "yarn") && version[0] != '1';

	buf_printf(&plan->prelude, "npm install --global --prefix ~/.local --loglevel error %s@%s\n",
		   berry ? "@yarnpkg/cli-dist" : client, version);
	if (berry)
		strvec_push_all(&plan->stack->setup_env,
				STRINGS("YARN_HTTP_PROXY=" RELAY_URL, "YARN_HTTPS_PROXY=" RELAY_URL));
}
