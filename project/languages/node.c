/* project/languages/node.c: JavaScript and TypeScript, with npm, pnpm or Yarn. */
#include "project/ini.h"
#include "project/language.h"
#include "project/languages/node_tests.h"
#include "util/json.h"
#include "util/text.h"

#define SCRIPT_DEPTH 3
#define SCRIPT_STEPS 32
#define TAP_ID " \\d+ (?:- )?(?!.*# (?i:skip|todo))(.+?)(?: # time=.*)?$(?!\\n *---\\n.*\\n *type: 'suite')"
#define TICKED_ID                                                                                            \
	" (?!.* \\(\\d+ tests?\\b)(.+?)(?: \\(?[\\d.]+ ?m?s\\)?)?$" /* but not Vitest's line for a file */
#define BROKEN_FILE " ?FAIL +(\\S+)(?: \\[ |.*\\n +● Test suite failed to run)"
#define CALLS_SCRIPT "^(?:npm run(?:-script)?|pnpm(?: run)?|yarn(?: run)?) (?:-s )?([\\w:.-]+)$"

/* The tests that `node --test` runs, and those that other runners usually do. */
#define BUILTIN_FILES "[^/\\n]*[._-]test\\.[cm]?js|test(?:-[^/\\n]*)?\\.[cm]?js|test/.*\\.[cm]?js"
#define SUITE_FILES "(?:[^/\\n]*[._-](?:test|spec)|test|(?:tests?|__tests__)/[^/\\n]*)\\.[cm]?[jt]sx?"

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

	regex_all(&steps, span_of(json_text(scripts, name)), "(?:^|&&) *((?:\"[^\"]*\"|'[^']*'|(?! *&&).)+)");
	for (size_t i = 0; i < MIN(steps.len, SCRIPT_STEPS) && out->len < SCRIPT_STEPS; i++) {
		struct span step = span_of(steps.items[i]);
		AUTO_FREE char *called = regex_first(step, CALLS_SCRIPT);

		if (regex_test(step, CHECKS_STYLE))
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

static bool is_workspace(const struct fileset *files, const cJSON *package)
{
	return json_get(package, "workspaces") || (fileset_has(files, "pnpm-workspace.yaml") &&
						   fileset_has_any(files, "[^/\\n]+/package\\.json"));
}

static bool has_dependencies(const struct fileset *files, const cJSON *package)
{
	return cJSON_GetArraySize(json_get(package, "dependencies")) ||
	       cJSON_GetArraySize(json_get(package, "devDependencies")) ||
	       cJSON_GetArraySize(json_get(package, "optionalDependencies")) || is_workspace(files, package);
}

/* Whether tests load the package by its name, by its folder, or from `output`, and not just its sources. */
static bool tests_import(struct fileset *files, const cJSON *package, const char *output)
{
	AUTO_FREE char *name = regex_first(span_of(json_text(package, "name")), "\\A[\\w@./-]{1,214}\\z");
	AUTO_FREE char *pattern =
		xformat("(?:from |require\\(|import\\()[\"'](?:[./]+|%s(?:/[\\w/.-]*)?)[\"']|[\"'/]%s[\"'/]",
			name ? name : "", output);

	return fileset_any_matches(files, SUITE_FILES, pattern);
}

/* The layer keeps no build output, so what imports the built package must build it first. */
static bool needs_build(struct fileset *files, const cJSON *package, const struct strvec *steps)
{
	AUTO_BUF suite = {0};

	strvec_join(&suite, steps, "\n");
	const char *build = json_text(json_get(package, "scripts"), "build");

	if (!build || strstr(buf_text(&suite), build))
		return false;
	if (is_workspace(files, package) || regex_test(buf_span(&suite), "\\b(?:dist|build)/"))
		return true;
	AUTO_FREE char *output =
		regex_first(fileset_read(files, "package.json"),
			    "\"(?:main|exports|import|require|default)\": *\"(?:\\./)?(\\w+)/");
	AUTO_FREE char *tracked = output ? xformat("^%s/.*", output) : NULL;

	return tracked && !fileset_has_any(files, tracked) && tests_import(files, package, output);
}

static void add_suite_steps(struct strvec *steps, const struct fileset *files, const cJSON *package)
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
	} else if (fileset_has_any(files, BUILTIN_FILES)) {
		strvec_push(steps, "node --test");
	}
}

/* Makes the step that calls a known runner name its tests. Returns how to run one file. */
static char *adapt_runner(struct stack_draft *draft, struct strvec *steps)
{
	EACH(step, steps)
		for (const struct runner *runner = runners; runner < runners + COUNT(runners); runner++) {
			if (!regex_test(span_of(*step), runner->pattern))
				continue;
			char *alone = runner->alone ? xstrdup(runner->alone)
						    : xformat("%s --coverage=false --runTestsByPath", *step);

			draft->runner = runner->name;
			if (!regex_test(span_of(*step), "[|;>]|--reporter|--verbose"))
				replace(step, xformat("%s%s", *step, runner->naming));
			return alone;
		}
	return xstrdup("node");
}

static void adapt_node(struct stack_draft *draft)
{
	struct stack *stack = draft->stack;
	AUTO_JSON *package = NULL;
	AUTO_STRVEC steps = {0};
	AUTO_BUF suite = {0};

	/* A manifest that does not parse is left for set-up to complain of. */
	if (json_parse(&package, fileset_read(draft->files, "package.json"), &(struct error){0}) == 0 &&
	    !has_dependencies(draft->files, package))
		replace(&stack->setup, NULL);
	add_suite_steps(&steps, draft->files, package);
	AUTO_FREE char *alone = adapt_runner(draft, &steps);
	AUTO_FREE char *build = needs_build(draft->files, package, &steps)
					? xformat("%s run build && ", draft->recipe->client)
					: NULL;

	strvec_join(&suite, &steps, " && ");
	if (strstr(buf_text(&suite), "$npm_"))
		stack->test = xformat("%s%s test", build ? build : "", draft->recipe->client);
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
static char *client_version(struct fileset *files, const char *client)
{
	AUTO_FREE char *pattern = xformat("\"packageManager\": *\"%s@(\\d[\\w.-]*)", client);
	char *named = regex_first(fileset_read(files, "package.json"), pattern);

	if (named)
		return named;
	if (streq(client, "yarn"))
		return xstrdup(fileset_matches(files, "yarn.lock", "^__metadata:") ? "4" : "1");
	AUTO_FREE char *format =
		regex_first(fileset_read(files, "pnpm-lock.yaml"), "^lockfileVersion: '?(\\d+)");

	if (streq(format, "5"))
		return xstrdup("7");
	return xstrdup(streq(format, "6") ? "8" : "10");
}

static void install_clients(struct stack_draft *draft, struct span commands)
{
	AUTO_FREE char *client = regex_first(commands, "(?:^|[;&|(]) *(pnpm|yarn)\\b");

	if (!client)
		return;
	AUTO_FREE char *version = client_version(draft->files, client);
	bool berry = streq(client, "yarn") && version[0] != '1';

	buf_printf(&draft->preparation, "npm install --global --prefix ~/.local --loglevel error %s@%s\n",
		   berry ? "@yarnpkg/cli-dist" : client, version);
	if (berry) {
		strvec_pushf(&draft->stack->setup_env, "YARN_HTTP_PROXY=%s", draft->proxy);
		strvec_pushf(&draft->stack->setup_env, "YARN_HTTPS_PROXY=%s", draft->proxy);
	}
}

/* A line that takes its token from a variable holds no secret, and works once --setup-env passes that. */
static void pass_npmrc_line(struct stack_draft *draft, const struct ini_entry *entry)
{
	AUTO_FREE char *value = ini_words(entry->value);
	AUTO_FREE char *variable = regex_first(span_of(value), "^\\$\\{(\\w+)\\}$");

	if (value && span_starts(entry->key, "@") && span_ends(entry->key, ":registry")) {
		AUTO_FREE char *name = xformat("npm_config_%.*s", SPAN_ARGS(entry->key));

		mirrors_pass(draft, name, value);
	} else if (variable && span_starts(entry->key, "//")) {
		AUTO_FREE char *line = xformat("%.*s=%s", SPAN_ARGS(entry->key), value);

		buf_printf(&draft->preparation, "[ -z \"${%s}\" ] || echo ", variable);
		text_shell_word(&draft->preparation, line);
		buf_puts(&draft->preparation, " >>~/.npmrc\n");
	}
}

static void pass_mirrors(struct stack_draft *draft)
{
	const struct mirror_setting npm[] = {
		{"registry", STRINGS("npm_config_registry", "NPM_CONFIG_REGISTRY", "pnpm_config_registry",
				     "YARN_NPM_REGISTRY_SERVER")},
		{"cafile", STRINGS("npm_config_cafile", "NPM_CONFIG_CAFILE")},
		{"strict-ssl", STRINGS("npm_config_strict_ssl", "NPM_CONFIG_STRICT_SSL")},
		{0},
	};
	const char *chosen = host_variable(STRINGS("npm_config_userconfig", "NPM_CONFIG_USERCONFIG"));
	AUTO_BUF text = {0};

	host_read(&text, "/etc/npmrc");
	host_read(&text, chosen ? chosen : "~/.npmrc");
	struct span rest = buf_span(&text);

	mirrors_pass_settings(draft, npm, rest, STRINGS(""));
	for (struct ini_entry entry = {0}; ini_next(&rest, &entry);)
		pass_npmrc_line(draft, &entry);
}

const struct language language_node = {
	.name = "Node",
	.sources = ".js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte",
	.lock_files =
		"bun.lock bun.lockb deno.lock npm-shrinkwrap.json package-lock.json pnpm-lock.yaml yarn.lock",
	.comments = {{STRINGS("*.[jt]s", "*.[cm][jt]s", "*.[jt]sx"), SLASH_COMMENTS}},
	.roots = "package\\.json",
	.test_names = BUILTIN_FILES "|" NAMED_LIKE_TEST "\\.[cm]?[jt]sx?|" SUITE_FILES,
	.runner_files =
		"(?:jest|vitest|karma|playwright)\\.(?:config|conf|setup|workspace)\\.\\w+|setupTests\\.\\w+|"
		"\\.(?:mocharc|taprc)[^/]*|__(?:tests|snapshots|mocks)__/(?s:.*)",
	.defines_test = "(?:^|[;{]|await)\\s*(?:describe|it|test|tap\\.test)(?:\\.\\w+)*\\s*\\(\\s*[\"'`[]",
	.runner_call = "\\b(?:jest|vitest|mocha)\\b|\\bnode\\b.* --test\\b",
	.counted_if = "\"test\": *\"[^\"]*(?:\\b(?:jest|vitest|mocha)\\b| --test\\b)",
	.mixed_files = {{"package.json", "^(?: {1,2}|\\t)\".*"}},
	/* The output is read where a script sets NODE_OPTIONS itself, and for runners such as AVA and tape.
	 */
	.runners = {{"Jest, Vitest, Mocha, node --test and TAP", STRINGS(REPORTS_FOLDER "/node-*.json"),
		     node_read_report, .passed = " *ok" TAP_ID "|(?: +✓| *✔)" TICKED_ID,
		     .failed = " *not ok" TAP_ID "| *(?:✕|×|✖|✗|✘)(?! failing tests:)" TICKED_ID
			       "|" BROKEN_FILE,
		     .skipped = " *(?:not )?ok \\d+ (?:- )?(.*?) *# (?i:skip|todo)",
		     .summary =
			     "(?:Tests:| +Tests ) +\\d.*|  \\d+ passing .*(?:\\n  \\d+ (?:pending|failing))*|"
			     "(?:#|ℹ) pass \\d+(?:\\n(?:#|ℹ) [a-z]+ \\d+$)*",
		     .ran_nothing = "(?:Error: )?No test(?:s| files) found\\b.*|1\\.\\.0\\b.*"}},
	.ask_for_reports = node_ask,
	.toolchains = {{"Node", "node", "nodejs", .variable = "NODENV_VERSION", .plugin = "nodejs",
			.pins = STRINGS(".nvmrc", ".node-version"), .choice = "~/.nodenv/version",
			.installs = STRINGS("${NVM_DIR:-~/.nvm}/versions/node/v", "~/.nodenv/versions/",
					    "~/.volta/tools/image/node/", MANAGED("nodejs", "node"))}},
	.recipes = {{"pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile", .adapt = adapt_node},
		    {"yarn.lock", "yarn", "yarn install --immutable", .adapt = adapt_node,
		     .containing = "^__metadata:"},
		    {"yarn.lock", "yarn", "yarn install --frozen-lockfile", .adapt = adapt_node},
		    {"package-lock.json", "npm", "npm ci", .adapt = adapt_node},
		    {"package.json", "pnpm", "pnpm install", .adapt = adapt_node,
		     .containing = "\"packageManager\": *\"pnpm@"},
		    {"package.json", "npm", "npm install", .adapt = adapt_node},
		    {"", .adapt = adapt_node}},
	.path = STRINGS("{home}/.local/bin", "{root}/node_modules/.bin"),
	.install_clients = install_clients,
	.manifests =
		"package(?:-lock)?\\.json|npm-shrinkwrap\\.json|pnpm-(?:lock|workspace)\\.yaml|yarn\\.lock|"
		"\\.npmrc|\\.yarnrc(?:\\.yml)?|\\.pnpmfile\\.cjs|patches/.*\\.patch|schema\\.prisma",
	.env = STRINGS("npm_config_update_notifier=false", "npm_config_offline=true"),
	.setup_env = STRINGS("npm_config_offline=false", "npm_config_audit=false", "npm_config_fund=false",
			     "npm_config_fetch_retries=4", "npm_config_fetch_retry_mintimeout=1000",
			     "HUSKY=0", "PUPPETEER_SKIP_DOWNLOAD=1", "CYPRESS_INSTALL_BINARY=0"),
	.keep = STRINGS("node_modules", ".yarn", ".pnp.*"),
	.discard = STRINGS(".npm", ".npmrc", ".cache/yarn", ".cache/pnpm", ".local/share/pnpm/store"),
	/* node-gyp fetches its headers from nodejs.org. */
	.hosts = STRINGS("registry.npmjs.org", "registry.yarnpkg.com", "nodejs.org"),
	.prepare_setup = pass_mirrors,
};
