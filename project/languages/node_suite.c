#include "project/languages/node_suite.h"

#include "project/language.h"
#include "project/languages/local.h"
#include "project/languages/node_packages.h"
#include "util/path.h"

#define SCRIPT_DEPTH 3
#define SCRIPT_STEPS 32
#define CALLS_SCRIPT "^(?:npm run(?:-script)?|pnpm(?: run)?|yarn(?: run)?|bun run) (?:-s )?([\\w:.-]+)$"

/* These call every script whose name starts in a given way: pnpm run "/^test:/" and run-s test:*. */
#define CALLS_FAMILY                                                                                         \
	"^(?:pnpm run [\"']?/\\^([\\w:-]+)(?:\\.\\*)?/|(?:run-[sp]|npm-run-all(?: -[sp])?) [\"']?([\\w:-]+)\\*+)[\"']?$"

/* A step that judges style or coverage would fail on a proof's file, or hide the tests behind it. */
#define CHECKS_STYLE                                                                                               \
	"^(?:npx |bunx |(?:npm|pnpm|yarn|bun) (?:run )?)?(?:[\\w:-]*(?:lint|format|prettier)[\\w:-]*|xo|standard|" \
	"biome|tsd|jshint)(?: |$)"

/* The sandbox has no browser. */
#define DRIVES_BROWSER "\\b(?:playwright (?:test|install)|cypress (?:run|open)|start-server-and-test)\\b"

static const struct runner {
	const char *name;
	const char *pattern; /* of a step that calls it */
	const char *naming;  /* the flag that makes it name each test */
	const char *alone;   /* how it runs one file; NULL if as the step does, whose settings matter */
	bool filters;	     /* given a folder, it runs only the tests there */
} runners[] = {
	{"vitest", "\\bvitest(?: |$)", " --reporter=verbose", "npx vitest run", true},
	{"jest", "\\bjest(?:\\.js)?(?: |$)", " --verbose", NULL, true},
	{"bun test", "\\bbun (?:--\\S+ )*test(?: |$)", "", "bun test", true},
	{"node --test", "\\bnode\\b.* --test(?: |$)", "", "node --test"},
	{"mocha", "\\b_?mocha(?: |$)", "", "npx mocha"},
	{"ava", "\\bava(?: |$)", "", "npx ava"},
	{"tap", "\\btap(?: |$)", "", "node"},
	{"tape", "\\btape(?: |$)", "", "node"},
};

/* The steps of a suite, which && joins. */
struct suite {
	const cJSON *scripts;
	const char *script; /* the one that it was made from, or NULL */
	struct strvec steps;
	size_t visits;	   /* to scripts, which may call each other without end */
	bool lost_browser; /* a step was left out because it needs one */
};

#define AUTO_SUITE AUTO(suite_release) struct suite

static void suite_release(struct suite *suite)
{
	strvec_release(&suite->steps);
}

static void add_script(struct suite *suite, const char *name, int depth);

static void add_family(struct suite *suite, const char *start, int depth)
{
	const cJSON *script;

	cJSON_ArrayForEach(script, suite->scripts)
		if (script->string && starts_with(script->string, start))
			add_script(suite, script->string, depth);
}

/* Appends the steps of a script, with those of the scripts that it calls in their places. */
static void add_script(struct suite *suite, const char *name, int depth)
{
	AUTO_STRVEC steps = {0};

	if (suite->visits++ > SCRIPT_STEPS * SCRIPT_DEPTH)
		return;
	regex_all(&steps, span_of(json_text(suite->scripts, name)),
		  "(?:^|&&) *((?:\"[^\"]*\"|'[^']*'|(?! *&&).)+)");
	for (size_t i = 0; i < MIN(steps.len, SCRIPT_STEPS) && suite->steps.len < SCRIPT_STEPS; i++) {
		struct span step = span_of(steps.items[i]);
		AUTO_FREE char *called = regex_first(step, CALLS_SCRIPT);
		AUTO_FREE char *family = regex_first(step, CALLS_FAMILY);

		if (regex_test(step, CHECKS_STYLE))
			continue;
		if (regex_test(step, DRIVES_BROWSER))
			suite->lost_browser = true;
		else if (called && depth < SCRIPT_DEPTH && json_text(suite->scripts, called))
			add_script(suite, called, depth + 1);
		else if (family && depth < SCRIPT_DEPTH)
			add_family(suite, family, depth + 1);
		else
			strvec_push(&suite->steps, steps.items[i]);
	}
}

/* The first known runner that the suite calls, or NULL. `*step` is then the step that calls it. */
static const struct runner *find_runner(const struct suite *suite, char ***step)
{
	EACH(each, &suite->steps)
		for (const struct runner *runner = runners; runner < runners + COUNT(runners); runner++)
			if (regex_test(span_of(*each), runner->pattern)) {
				*step = each;
				return runner;
			}
	return NULL;
}

/* Takes the test script, or a script for unit tests if that one is missing or only drives a browser. */
static struct suite scripted_suite(const cJSON *package)
{
	const cJSON *scripts = json_get(package, "scripts");

	for (const char *const *name =
		     STRINGS("test", "test:unit", "test-unit", "unit", "test:vitest", "test:jest");
	     *name; name++) {
		const char *script = json_text(scripts, *name);
		AUTO_FREE char *before = xformat("pre%s", *name);
		AUTO_SUITE suite = {scripts, *name};

		if (!script || strstr(script, "no test specified"))
			continue;
		add_script(&suite, before, 0);
		add_script(&suite, *name, 0);
		if (suite.steps.len && (!suite.lost_browser || find_runner(&suite, &(char **){0})))
			return TAKE(suite);
	}
	return (struct suite){scripts};
}

static struct suite suite_of(struct fileset *files)
{
	const cJSON *package = fileset_document(files, NODE_MANIFEST);
	struct suite suite = scripted_suite(package);

	if (suite.steps.len)
		return suite;
	if (node_depends_on(package, "vitest"))
		strvec_push(&suite.steps, "vitest run");
	else if (node_depends_on(package, "jest"))
		strvec_push(&suite.steps, "jest");
	return suite;
}

/* With no script, what the tests import tells which runner they are for. */
static void guess_runner(struct suite *suite, struct fileset *files, const char *client)
{
	bool imports_bun = fileset_any_matches(files, NODE_SUITE_FILES, "[\"']bun:test[\"']");

	if (!imports_bun &&
	    fileset_any_matches(files, NODE_SUITE_FILES, "[\"']@playwright/test[\"']|\\bcy\\.visit\\("))
		return;
	if (imports_bun ||
	    (streq(client, "bun") && fileset_has_any(files, "[^/\\n]*[._](?:test|spec)\\.[jt]sx?")))
		strvec_push(&suite->steps, "bun test");
	else if (fileset_has_any(files, NODE_BUILTIN_FILES))
		strvec_push(&suite->steps, "node --test");
}

static void add_targets(struct strvec *out, const cJSON *exports)
{
	const cJSON *each;

	if (cJSON_IsString(exports))
		strvec_push(out, exports->valuestring);
	cJSON_ArrayForEach(each, exports)
		add_targets(out, each);
}

/* The first file or folder that the package in `folder` exports although git lacks it; or NULL. */
static char *built_output(struct fileset *tree, const char *folder)
{
	const cJSON *package = local_document(tree, folder, NODE_MANIFEST);
	AUTO_STRVEC targets = {0};

	for (const char *const *key = STRINGS("main", "exports", "module", "bin"); *key; key++)
		add_targets(&targets, json_get(package, *key));
	EACH(target, &targets) {
		AUTO_FREE char *entry = regex_first(span_of(*target), "\\A(?:\\./)?(\\.?\\w[\\w.-]*)");
		AUTO_FREE char *path = entry ? local_join(folder, entry) : NULL;
		AUTO_FREE char *script = path ? xformat("%s.js", path) : NULL;
		bool tracked = !path || fileset_has(tree, script);

		for (size_t i = 0; i < tree->paths.len && !tracked; i++)
			tracked = path_is_within(tree->paths.items[i], path) &&
				  !starts_with(path_name(tree->paths.items[i]), ".git");
		if (!tracked)
			return TAKE(entry);
	}
	return NULL;
}

/* Whether tests load the package by its name, by its folder, or from `output`, and not just its sources. */
static bool tests_import(struct fileset *files, const cJSON *package, const char *output)
{
	AUTO_FREE char *name = regex_first(span_of(json_text(package, "name")), "\\A[\\w@./-]{1,214}\\z");
	AUTO_FREE char *pattern = xformat(
		"(?:from |require\\(|import\\()[\"'](?:[./]+|%s(?:/[\\w/.-]*)?)[\"']|[\"'/]%.200s[\"'/]",
		name ? name : "", output);

	return fileset_any_matches(files, NODE_SUITE_FILES, pattern);
}

static const char *build_script(const cJSON *package)
{
	for (const char *const *name = STRINGS("build", "compile", "prepare"); *name; name++)
		if (json_text(json_get(package, "scripts"), *name))
			return *name;
	return NULL;
}

static bool needs_own_build(const struct stack_draft *draft, const char *suite)
{
	const cJSON *package = fileset_document(draft->files, NODE_MANIFEST);
	const char *build = json_text(json_get(package, "scripts"), "build");

	if (!build || strstr(suite, build))
		return false;
	if (node_builds_rust(package) || regex_test(span_of(suite), "\\b(?:dist|build)/"))
		return true;
	AUTO_FREE char *output = built_output(draft->tree, draft->project->root);

	return output && tests_import(draft->files, package, output);
}

/* The layer keeps no build output, so a suite that imports built files must build them first. */
static void add_builds(struct buf *out, const struct stack_draft *draft, const char *suite)
{
	const char *root = draft->project->root, *client = draft->recipe->client;
	AUTO_STRVEC dependencies = {0};

	node_local_dependencies(&dependencies, draft);
	EACH(folder, &dependencies) {
		const cJSON *package = local_document(draft->tree, *folder, NODE_MANIFEST);
		AUTO_FREE char *output = build_script(package) ? built_output(draft->tree, *folder) : NULL;

		if (!output && !(build_script(package) && node_builds_rust(package)))
			continue;
		AUTO_FREE char *step = xformat("%s run %s", client, build_script(package));

		local_add_step(out, root, *folder, step);
	}
	if (needs_own_build(draft, suite))
		buf_printf(out, "%s run build && ", client);
}

/* Makes the step that calls a known runner name its tests, and only those in `folder` if that is not NULL. */
static char *adapt_runner(struct stack_draft *draft, struct suite *suite, const char *folder)
{
	char **step = NULL;
	const struct runner *runner = find_runner(suite, &step);
	AUTO_BUF adapted = {0};

	if (!runner)
		return xstrdup("node");
	char *alone = runner->alone ? xstrdup(runner->alone)
				    : xformat("%s --coverage=false --runTestsByPath", *step);
	bool takes_words = !strpbrk(*step, "|;>");

	draft->runner = runner->name;
	buf_puts(&adapted, *step);
	if (takes_words && !regex_test(span_of(*step), "--reporter|--verbose"))
		buf_puts(&adapted, runner->naming);
	if (takes_words && folder)
		local_add_word(&adapted, folder);
	replace(step, buf_take(&adapted));
	return alone;
}

/*
 * For a package with no script, finds the runner at the top of its workspace, or else guesses one. True if
 * the suite must start at that top. A runner there that cannot be limited to a folder is left to the top's
 * own suite.
 */
static bool find_other_suite(struct suite *suite, const struct stack_draft *draft)
{
	AUTO_SUITE shared = suite_of(draft->workspace);
	const struct runner *runner = find_runner(&shared, &(char **){0});

	if (!runner) {
		guess_runner(suite, draft->files, draft->recipe->client);
		return false;
	}
	if (!runner->filters || !fileset_has_any(draft->files, NODE_SUITE_FILES))
		return false;
	suite_release(suite);
	*suite = TAKE(shared);
	return true;
}

void node_choose_suite(struct stack_draft *draft)
{
	const struct project *project = draft->project;
	AUTO_SUITE suite = suite_of(draft->files);
	AUTO_BUF start = {0};
	AUTO_BUF steps = {0};
	bool borrowed = !suite.steps.len && find_other_suite(&suite, draft);
	AUTO_FREE char *down = local_route(project->workspace, project->root);
	AUTO_FREE char *up = local_route(project->root, project->workspace);
	AUTO_FREE char *filter = borrowed ? xformat("%s/", down + strlen("./")) : NULL;
	AUTO_FREE char *alone = adapt_runner(draft, &suite, filter);

	strvec_join(&steps, &suite.steps, " && ");
	add_builds(&start, draft, buf_text(&steps));
	bool builds = start.len;

	draft->stack->hint = xformat(
		"Add a new test file, named and placed like the others, and run it with `%s%s%s%s FILE`.%s%s%s",
		borrowed ? "cd " : "", borrowed ? up : "", borrowed ? " && " : "", alone,
		builds ? " If it imports built files, start with `" : "", buf_text(&start),
		builds ? "`." : "");
	if (borrowed)
		buf_printf(&start, "cd %s && ", up);
	/* Only the client sets the variables that describe the package. */
	if (suite.script && strstr(buf_text(&steps), "$npm_"))
		draft->stack->test =
			xformat("%s%s run %s", buf_text(&start), draft->recipe->client, suite.script);
	else if (steps.len)
		draft->stack->test = xformat("%s%s", buf_text(&start), buf_text(&steps));
}
