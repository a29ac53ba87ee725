/*
 * project/languages/others.c: the languages for which assay detects no commands. What is said here of set-up
 * applies to one that the user wrote.
 */
#include "project/junit.h"
#include "project/language.h"

static void keep_named_folders(struct stack_draft *draft)
{
	regex_all(&draft->stack->keep, span_of(draft->stack->setup),
		  "(?:--target[ =]|install.* -t |\\bvenv |virtualenv )(?:\\./)?(\\.?\\w[\\w./-]*)");
}

#define MINITEST_ID "(\\S+#.+?)"
#define DOTNET_ID " (\\S.*?) \\[[<\\w .]+\\]$"

/* Set-up installs gems elsewhere. The colon keeps Ruby's own folders too. */
static void keep_gems_of_image(struct stack_draft *draft)
{
	const struct system *system = &draft->system;

	if (system->root && system_variable(system, "GEM_HOME") && !system_variable(system, "GEM_PATH"))
		strvec_pushf(&draft->stack->env, "GEM_PATH=%s:", system_variable(system, "GEM_HOME"));
}

const struct language language_ruby = {
	.name = "Ruby",
	.sources = ".rb",
	.roots = "Gemfile|[^/\\n]*\\.gemspec",
	.test_names = "[^/]*_spec\\.rb",
	.runner_files = "\\.rspec|(?:spec|rails|test)_helper\\.rb",
	.defines_test = "^\\s*(?:def test_|(?:RSpec\\.)?describe\\b|(?:it|test|specify)[ (][\"'{])",
	.lock_files = "Gemfile.lock",
	.runners = {{"RSpec", .failed = "rspec \\S+ # (.+)$", .summary = "\\d+ examples?, \\d+ failures?.*",
		     .counts = {"(\\d+) examples?,", "(\\d+) (?:failure|error)", "(\\d+) pending"}},
		    {"Minitest", .passed = MINITEST_ID " = [\\d.]+ s = \\.$",
		     .failed = "(?: *\\d+\\) )?(?:Failure|Error):\\n" MINITEST_ID "(?: \\[.*\\])?:$",
		     .skipped = MINITEST_ID " = [\\d.]+ s = S$",
		     .summary = "\\d+ (?:runs|tests), \\d+ assertions, \\d+ failures.*",
		     .counts = {"^(\\d+)", "(\\d+) (?:failures|errors)",
				"(\\d+) (?:skips|pendings|omissions)"}}},
	.own_setup_path = STRINGS("{home}/.gem/bin"),
	.env = STRINGS("GEM_HOME={home}/.gem"),
	.add_env = keep_gems_of_image,
	.install_variables = "BUNDLE_APP_CONFIG BUNDLE_PATH BUNDLE_WITHOUT BUNDLE_DEPLOYMENT",
	.manifests = "Gemfile[\\w.-]*|gems\\.(?:rb|locked)|[^/\\n]*\\.gem(?:spec|file)|\\.bundle/config",
	.hosts = STRINGS("rubygems.org", "index.rubygems.org"),
	.keep = STRINGS(".bundle", "Gemfile.lock"),
};

/* PHPUnit lists risky and skipped tests in the same way as those that failed, but under other headings. */
static void phpunit_read_failures(struct test_report *out, struct span lines, struct fileset *files)
{
	bool failed = false;

	(void)files;
	if (!regex_test(lines, "^PHPUnit \\d"))
		return;
	AUTO_STRVEC found = {0};

	regex_all(&found, lines, "^There (?:was|were) \\d+ .*:$|^\\d+\\) ([\\w\\\\]+::.*)");
	EACH(line, &found)
		if (starts_with(*line, "There "))
			failed = regex_test(span_of(*line), "\\d (?:error|failure)s?:");
		else if (failed)
			test_report_add(out, *line, NULL, TEST_FAILED);
}

/* Packagist holds no code, and Composer fetches nearly every package from GitHub. */
static void allow_composer_downloads(struct stack_draft *draft)
{
	if (fileset_has_any(draft->workspace, "composer\\.json") && strstr(draft->stack->setup, "composer"))
		strvec_push_all(&draft->stack->hosts, STRINGS("api.github.com", "codeload.github.com"));
}

const struct language language_php = {
	.name = "PHP",
	.sources = ".php",
	.roots = "composer\\.json",
	.test_names = "[^/]*Test\\.php",
	.runner_files = "phpunit\\.xml(?:\\.dist)?",
	.defines_test = "\\bfunction test|@test\\b|#\\[Test\\]|^(?:it|test)\\(",
	.lock_files = "composer.lock",
	.runners = {{"PHPUnit", .summary = "OK \\(\\d+ tests?, .*|Tests: \\d+, Assertions: .*",
		     .ran_nothing = "No tests executed!",
		     .counts = {"^(?:OK \\(|Tests: )(\\d+)", "(?:Errors|Failures): (\\d+)",
				"(?:Skipped|Incomplete): (\\d+)"},
		     .read_output = phpunit_read_failures}},
	.own_setup_path = STRINGS("{root}/vendor/bin"),
	.manifests = "composer\\.(?:json|lock)",
	.install_variables = "COMPOSER_HOME COMPOSER_NO_DEV",
	.setup_env = STRINGS("COMPOSER_NO_INTERACTION=1"),
	.hosts = STRINGS("repo.packagist.org", "packagist.org", "getcomposer.org"),
	.keep = STRINGS("composer.lock"),
	.discard = STRINGS(".cache/composer", ".composer/cache"),
	.prepare_setup = allow_composer_downloads,
};

/* A solution is the project, since its tests have a project file of their own. */
const struct language language_dotnet = {
	.name = ".NET",
	.sources = ".cs .fs .vb",
	.roots = "[^/\\n]*\\.slnx?",
	.test_names = "[^/]*Tests?(?:/.*)?\\.(?:cs|fs|vb)",
	.defines_test = "[[<](?:Fact|Theory|Test|TestCase|TestMethod)\\b",
	.lock_files = "packages.lock.json paket.lock",
	.runners = {{"dotnet test", .passed = "  Passed" DOTNET_ID, .failed = "  Failed" DOTNET_ID,
		     .skipped = "  Skipped" DOTNET_ID,
		     .summary = "\\w+! +- Failed: .*|Test summary: total: .*|"
				"(?:Total tests: \\d+|Test run summary: .*)(?:\\n +\\w+: \\d+$)+",
		     .ran_nothing = "No test (?:is available|matches) .*",
		     .counts = {"(?i)\\btotal(?: tests)?: +(\\d+)", "(?i)\\bfailed: +(\\d+)",
				"(?i)\\bskipped: +(\\d+)"}}},
	.own_setup_path = STRINGS("{home}/.dotnet/tools"),
	.manifests =
		"[^/\\n]*\\.(?:(?:cs|fs|vb)proj|slnx?)|Directory\\.\\w+\\.(?:props|targets)|packages\\.lock\\.json|"
		"(?i:nuget\\.config)|global\\.json|dotnet-tools\\.json|paket\\.(?:dependencies|lock)",
	.hosts = STRINGS("api.nuget.org", "globalcdn.nuget.org"),
	/*
	 * What `dotnet restore` leaves in obj says where the packages are. The rest of obj is build output.
	 */
	.keep = STRINGS("project.assets.json", "project.nuget.cache", "*.nuget.g.*", "*.nuget.dgspec.json"),
	.discard = STRINGS(".local/share/NuGet"),
};

/*
 * Mix and Rebar build the project beside its dependencies. Only what a lock file names is kept, as Mix would
 * not rebuild the rest.
 */
static void keep_built_dependencies(struct stack_draft *draft)
{
	AUTO_STRVEC locks = {0};
	AUTO_STRVEC names = {0};

	fileset_find(&locks, draft->workspace, "(?:mix|rebar)\\.lock");
	EACH(lock, &locks)
		regex_all(&names, fileset_read(draft->workspace, *lock), "\"(\\w+)\"(?:: \\{|>>,\\s*\\{)");
	EACH(name, &names)
		strvec_pushf(&draft->stack->keep, "**/_build/*/lib/%s", *name);
}

const struct language language_elixir = {
	.name = "Elixir",
	.sources = ".ex .exs",
	.roots = "mix\\.exs",
	.defines_test = "^\\s*(?:test \"|doctest )",
	.lock_files = "mix.lock",
	.runners = {{"ExUnit", .failed = " +\\d+\\) ((?:test|doctest|property) .* \\([\\w.]+\\))$",
		     .summary = "(?:\\d+ (?:doctests?|propert(?:y|ies)|features?|tests?), )+\\d+ failures?.*",
		     .ran_nothing = "There are no tests to run",
		     .counts = {"(\\d+) (?:doctest|propert|feature|test)", "(\\d+) (?:failure|invalid)",
				", (\\d+) (?:skipped|excluded)"}}},
	.manifests = "mix\\.(?:exs|lock)",
	.hosts = STRINGS("repo.hex.pm", "builds.hex.pm", "hex.pm"),
	.keep = STRINGS("mix.lock"),
	.prepare_setup = keep_built_dependencies,
};

const struct language language_erlang = {
	.name = "Erlang",
	.sources = ".erl",
	.roots = "rebar\\.config",
	.defines_test = "^\\w+_test_?\\(\\) *->|^all\\(\\) *->",
	.manifests = "rebar\\.(?:config|lock)",
};

const struct language language_swift = {
	.name = "Swift",
	.sources = ".swift",
	.roots = "Package\\.swift",
	.test_names = "[^/]*Tests(?:/.*)?\\.swift",
	.defines_test = "\\bfunc test|@Test\\b",
	.lock_files = "Package.resolved",
	.manifests = "Package\\.(?:swift|resolved)",
	.keep = STRINGS("**/.build/checkouts", "**/.build/repositories", "**/.build/workspace-state.json",
			"Package.resolved"),
};

const struct language language_dart = {
	.name = "Dart",
	.sources = ".dart",
	.roots = "pubspec\\.yaml",
	.defines_test = "^\\s*test(?:Widgets)?\\(",
	.lock_files = "pubspec.lock",
	.manifests = "pubspec\\.(?:yaml|lock)",
	.hosts = STRINGS("pub.dev", "storage.googleapis.com"),
	.keep = STRINGS("**/.dart_tool/package_*.json", "pubspec.lock"),
};

const struct language language_haskell = {
	.name = "Haskell",
	.sources = ".hs",
	.roots = "[^/\\n]*\\.cabal|package\\.yaml",
	.defines_test = "^import +(?:qualified +)?Test\\.",
	.manifests = "[^/\\n]*\\.cabal|cabal\\.project(?:\\.freeze)?|package\\.yaml|stack\\.yaml(?:\\.lock)?",
	.hosts = STRINGS("hackage.haskell.org"),
};

const struct language language_clojure = {
	.name = "Clojure",
	.sources = ".clj",
	.roots = "deps\\.edn|project\\.clj",
	.defines_test = "\\((?:\\w+/)?deftest ",
	.manifests = "deps\\.edn|project\\.clj",
	.hosts = STRINGS("repo.clojars.org"),
};

const struct language language_perl = {
	.name = "Perl",
	.sources = ".pl .pm .t",
	.roots = "Makefile\\.PL|Build\\.PL|cpanfile|dist\\.ini",
	.defines_test = "^use Test2?\\b",
	.manifests = "(?:Makefile|Build)\\.PL|cpanfile(?:\\.snapshot)?|dist\\.ini",
	.hosts = STRINGS("www.cpan.org", "cpan.metacpan.org", "cpanmetadb.plackperl.org"),
	.keep = STRINGS("**/local/lib/perl5"),
};

const struct language language_lua = {
	.name = "Lua",
	.sources = ".lua",
	.roots = "[^/\\n]*\\.rockspec",
	.test_names = "[^/]*_spec\\.lua",
	.defines_test = "^\\s*(?:describe|it)\\(|\\bluaunit\\b",
	.manifests = "[^/\\n]*\\.rockspec",
	.hosts = STRINGS("luarocks.org"),
	.keep = STRINGS("lua_modules"),
};

const struct language language_r = {
	.name = "R",
	.sources = ".r .R",
	.roots = "DESCRIPTION",
	.defines_test = "\\btest_that\\(",
	.manifests = "DESCRIPTION|renv\\.lock",
	.hosts = STRINGS("cloud.r-project.org", "cran.r-project.org"),
	.keep = STRINGS("**/renv/library"),
};

const struct language language_julia = {
	.name = "Julia",
	.sources = ".jl",
	.roots = "Project\\.toml",
	.defines_test = "^\\s*@test",
	.manifests = "(?:Project|Manifest)\\.toml",
	.hosts = STRINGS("pkg.julialang.org"),
	.keep = STRINGS("Manifest.toml"),
};

const struct language language_zig = {
	.name = "Zig",
	.sources = ".zig",
	.roots = "build\\.zig",
	.defines_test = "^test [\"{]",
	.manifests = "build\\.zig\\.zon",
};

const struct language language_shell = {
	.name = "shell",
	.sources = ".sh .bash .zsh .bats",
	.test_names = "[^/]*\\.bats",
	.defines_test = "^@test |\\bshunit2\\b",
};

const struct language language_others = {
	.sources = ".asm .cu .el .f90 .m .ml .mli .mm .nim .proto .ps1 .s .sql .tf",
	.lock_files = "Podfile.lock flake.lock",
	.comments = {{STRINGS("*.css", "*.scss"), BLOCK_COMMENTS, .is_data = true},
		     {STRINGS("*.swift", "*.cs", "*.dart", "*.zig", "*.proto"), SLASH_COMMENTS},
		     {STRINGS("*.rb", "*.sh", "*.bash", "*.p[lm]", "*.[Rr]", "*.ex", "*.exs", "*.jl",
			      "*.awk"),
		      HASH_COMMENTS},
		     {STRINGS("*.toml", "*.yml", "*.yaml", "*.cfg"), HASH_COMMENTS, .is_data = true},
		     {STRINGS("*.sql"), "-- ", "", .live = STRINGS("{{", "{%"), .is_data = true},
		     {STRINGS("*.lua", "*.hs"), "-- ", ""}},
	.runners = {{"any that leaves JUnit XML",
		     STRINGS("**/*junit*.xml", "**/test-re*/**/*.xml", "*report*.xml", "*results*.xml"),
		     junit_read, .last_resort = true}},
	.manifests = "^Makefile",
	/* Where such a set-up plausibly installs. Anything else may be built from the sources. */
	.keep = STRINGS(".venv", "venv", ".env", "env", ".tox", ".nox", "vendor", "deps", ".deps", "_deps",
			"third_party", "__pypackages__"),
	.prepare_setup = keep_named_folders,
};
