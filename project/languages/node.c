/* project/languages/node.c: JavaScript and TypeScript, with npm, pnpm, Yarn or bun. */
#include "project/language.h"
#include "project/languages/node_packages.h"
#include "project/languages/node_setup.h"
#include "project/languages/node_suite.h"
#include "project/languages/node_tests.h"

#define TAP_ID " \\d+ (?:- )?(?!.*# (?i:skip|todo))(.+?)(?: # time=.*)?$(?!\\n *---\\n.*\\n *type: 'suite')"
#define TICKED_ID                                                                                            \
	" (?!.* \\(\\d+ tests?\\b)(.+?)(?: \\(?[\\d.]+ ?m?s\\)?)?$" /* but not Vitest's line for a file */
#define BROKEN_FILE " ?FAIL +(\\S+)(?: \\[ |.*\\n +● Test suite failed to run)"

const struct language language_node = {
	.name = "Node",
	.sources = ".js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte",
	.lock_files =
		"bun.lock bun.lockb deno.lock npm-shrinkwrap.json package-lock.json pnpm-lock.yaml yarn.lock",
	.comments = {{STRINGS("*.[jt]s", "*.[cm][jt]s", "*.[jt]sx"), SLASH_COMMENTS}},
	.roots = "package\\.json",
	.test_names = NODE_BUILTIN_FILES "|" NAMED_LIKE_TEST "\\.[cm]?[jt]sx?|" NODE_SUITE_FILES,
	.runner_files =
		"(?:jest|vitest|karma|playwright)\\.(?:config|conf|setup|workspace)\\.\\w+|setupTests\\.\\w+|"
		"\\.(?:mocharc|taprc)[^/]*|__(?:tests|snapshots|mocks)__/(?s:.*)",
	.defines_test = "(?:^|[;{]|await)\\s*(?:describe|it|test|tap\\.test)(?:\\.\\w+)*\\s*\\(\\s*[\"'`[]",
	.runner_call = "\\b(?:jest|vitest|mocha|bun test)\\b|\\bnode\\b.* --test\\b",
	.counted_if = "\"test\": *\"[^\"]*(?:\\b(?:jest|vitest|mocha|bun test)\\b| --test\\b)",
	.mixed_files = {{"package.json", "^(?: {1,2}|\\t)\".*"}},
	/*
	 * The output is read where a script sets NODE_OPTIONS itself, and for runners such as AVA and tape.
	 */
	.runners = {{"bun test", .read_output = bun_read_output,
		     .summary = " *\\d+ pass(?:\\n *\\d+ (?:skip|todo|filtered out))*\\n *\\d+ fail$"},
		    {"Jest, Vitest, Mocha, node --test and TAP", STRINGS(REPORTS_FOLDER "/node-*.json"),
		     node_read_report, .passed = " *ok" TAP_ID "|(?: +✓| *✔)" TICKED_ID,
		     .failed = " *not ok" TAP_ID "| *(?:✕|×|✖|✗|✘)(?! failing tests:)" TICKED_ID
			       "|" BROKEN_FILE,
		     .skipped = " *(?:not )?ok \\d+ (?:- )?(.*?) *# (?i:skip|todo)",
		     .summary =
			     "(?:Tests:| +Tests ) +\\d.*|  \\d+ passing .*(?:\\n  \\d+ (?:pending|failing))*|"
			     "(?:#|ℹ) pass \\d+(?:\\n(?:#|ℹ) [a-z]+ \\d+$)*",
		     .ran_nothing = "(?:Error: )?No test(?:s| files) found\\b.*|1\\.\\.0\\b.*"}},
	.ask_for_reports = node_ask,
	.read_links = node_read_links,
	.workspace_files = "pnpm-workspace\\.yaml",
	.read_needs = node_read_needs,
	.selector = &node_selector,
	.coverage = &node_coverage,
	.toolchains = {{"Node", "node", "nodejs", .variable = "NODENV_VERSION", .choice = "~/.nodenv/version",
			.installs = STRINGS("${NVM_DIR:-~/.nvm}/versions/node/v", "~/.nodenv/versions/",
					    "~/.volta/tools/image/node/",
					    "${FNM_DIR:-~/.local/share/fnm}/node-versions/v",
					    MANAGED("nodejs", "node"), "$RUNNER_TOOL_CACHE/node/"),
			.by_major = true, .lenient = true}},
	.recipes = {{"pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile", .adapt = node_adapt},
		    {"bun.lock", "bun", "bun install --frozen-lockfile", .adapt = node_adapt},
		    {"bun.lockb", "bun", "bun install --frozen-lockfile", .adapt = node_adapt},
		    {"yarn.lock", "yarn", "yarn install --immutable", .adapt = node_adapt,
		     .containing = "^__metadata:"},
		    {"yarn.lock", "yarn", "yarn install --frozen-lockfile", .adapt = node_adapt},
		    {"package-lock.json", "npm", "npm ci", .adapt = node_adapt},
		    {"pnpm-workspace.yaml", "pnpm", "pnpm install", .adapt = node_adapt},
		    {"package.json", "pnpm", "pnpm install", .adapt = node_adapt, .fits = node_fits_pnpm},
		    {"package.json", "yarn", "yarn install", .adapt = node_adapt, .fits = node_fits_yarn},
		    {"package.json", "bun", "bun install", .adapt = node_adapt, .fits = node_fits_bun},
		    {"package.json", "npm", "npm install", .adapt = node_adapt},
		    {"", .adapt = node_adapt}},
	.path = STRINGS("{home}/.local/bin", "{root}/node_modules/.bin", "{workspace}/node_modules/.bin"),
	.install_clients = node_install_clients,
	.manifests =
		"package(?:-lock)?\\.json|npm-shrinkwrap\\.json|pnpm-(?:lock|workspace)\\.yaml|yarn\\.lock|"
		"bun\\.lockb?|bunfig\\.toml|"
		"\\.npmrc|\\.yarnrc(?:\\.yml)?|\\.pnpmfile\\.cjs|patches/.*\\.patch|schema\\.prisma",
	.env = STRINGS("npm_config_update_notifier=false", "npm_config_offline=true",
		       "pnpm_config_verify_deps_before_run=false", "pnpm_config_pm_on_fail=ignore"),
	.install_variables =
		"npm_config_cache npm_config_prefix npm_config_production npm_config_omit npm_config_only "
		"YARN_CACHE_FOLDER YARN_PRODUCTION PNPM_HOME COREPACK_HOME",
	.setup_env = STRINGS("npm_config_offline=false", "npm_config_audit=false", "npm_config_fund=false",
			     "npm_config_fetch_retries=4", "npm_config_fetch_retry_mintimeout=1000",
			     "HUSKY=0", "YARN_ENABLE_IMMUTABLE_INSTALLS=false", "PUPPETEER_SKIP_DOWNLOAD=1",
			     "CYPRESS_INSTALL_BINARY=0"),
	/* Yarn and pnpm run no script without the lock file, which set-up writes if git has none. */
	.keep = STRINGS("node_modules", ".yarn", ".pnp.*", "yarn.lock", "pnpm-lock.yaml"),
	.discard = STRINGS(".npm", ".npmrc", ".cache/yarn", ".cache/pnpm", ".local/share/pnpm/store",
			   ".bun/install/cache"),
	/* node-gyp fetches its headers from nodejs.org. */
	.hosts = STRINGS("registry.npmjs.org", "registry.yarnpkg.com", "nodejs.org"),
	.prepare_setup = node_prepare_setup,
};
