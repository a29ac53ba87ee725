/*
 * project/languages/others.c: the languages and clients that assay recognises but cannot run. With no recipe,
 * what is said here of set-up applies only to one that the user wrote.
 */
#include "project/junit.h"
#include "project/language.h"

static void keep_named_folders(struct stack_draft *draft)
{
	regex_all(&draft->stack->keep, span_of(draft->stack->setup),
		  "(?:--target[ =]|install.* -t |\\bvenv |virtualenv )(?:\\./)?(\\.?\\w[\\w./-]*)");
}

const struct language language_ruby = {
	.name = "Ruby",
	.sources = ".rb",
	.roots = "Gemfile|[^/\\n]*\\.gemspec",
	.test_names = "[^/]*_spec\\.rb",
	.runner_files = "\\.rspec|(?:spec|rails|test)_helper\\.rb",
	.defines_test = "^\\s*(?:def test_|(?:RSpec\\.)?describe\\b|(?:it|test|specify)[ (][\"'{])",
};

const struct language language_php = {
	.name = "PHP",
	.sources = ".php",
	.roots = "composer\\.json",
	.test_names = "[^/]*Test\\.php",
	.runner_files = "phpunit\\.xml(?:\\.dist)?",
	.defines_test = "\\bfunction test|@test\\b|#\\[Test\\]|^(?:it|test)\\(",
};

/* A solution is the project, since its tests have a project file of their own. */
const struct language language_dotnet = {
	.name = ".NET",
	.sources = ".cs .fs .vb",
	.roots = "[^/\\n]*\\.slnx?",
	.test_names = "[^/]*Tests?(?:/.*)?\\.(?:cs|fs|vb)",
	.defines_test = "[[<](?:Fact|Theory|Test|TestCase|TestMethod)\\b",
};

const struct language language_elixir = {
	.name = "Elixir",
	.sources = ".ex .exs",
	.roots = "mix\\.exs",
	.defines_test = "^\\s*(?:test \"|doctest )",
};

const struct language language_erlang = {
	.name = "Erlang",
	.sources = ".erl",
	.roots = "rebar\\.config",
	.defines_test = "^\\w+_test_?\\(\\) *->|^all\\(\\) *->",
};

const struct language language_swift = {
	.name = "Swift",
	.sources = ".swift",
	.roots = "Package\\.swift",
	.test_names = "[^/]*Tests(?:/.*)?\\.swift",
	.defines_test = "\\bfunc test|@Test\\b",
};

const struct language language_dart = {
	.name = "Dart",
	.sources = ".dart",
	.roots = "pubspec\\.yaml",
	.defines_test = "^\\s*test(?:Widgets)?\\(",
};

const struct language language_haskell = {
	.name = "Haskell",
	.sources = ".hs",
	.roots = "[^/\\n]*\\.cabal|package\\.yaml",
	.defines_test = "^import +(?:qualified +)?Test\\.",
};

const struct language language_clojure = {
	.name = "Clojure",
	.sources = ".clj",
	.roots = "deps\\.edn|project\\.clj",
	.defines_test = "\\((?:\\w+/)?deftest ",
};

const struct language language_perl = {
	.name = "Perl",
	.sources = ".pl .pm .t",
	.roots = "Makefile\\.PL|Build\\.PL|cpanfile|dist\\.ini",
	.defines_test = "^use Test2?\\b",
};

const struct language language_lua = {
	.name = "Lua",
	.sources = ".lua",
	.roots = "[^/\\n]*\\.rockspec",
	.test_names = "[^/]*_spec\\.lua",
	.defines_test = "^\\s*(?:describe|it)\\(|\\bluaunit\\b",
};

const struct language language_r = {
	.name = "R",
	.sources = ".r .R",
	.roots = "DESCRIPTION",
	.defines_test = "\\btest_that\\(",
};

const struct language language_julia = {
	.name = "Julia",
	.sources = ".jl",
	.roots = "Project\\.toml",
	.defines_test = "^\\s*@test",
};

const struct language language_zig = {
	.name = "Zig",
	.sources = ".zig",
	.roots = "build\\.zig",
	.defines_test = "^test [\"{]",
};

const struct language language_shell = {
	.name = "shell",
	.sources = ".sh .bash .zsh .bats",
	.test_names = "[^/]*\\.bats",
	.defines_test = "^@test |\\bshunit2\\b",
};

const struct language language_others = {
	.sources = ".asm .cu .el .f90 .m .ml .mli .mm .nim .proto .ps1 .s .sql .tf",
	.lock_files = "Gemfile.lock Package.resolved Podfile.lock composer.lock flake.lock mix.lock "
		      "packages.lock.json pubspec.lock",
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
	.manifests = "^Makefile|Gemfile(?:\\.lock)?|composer\\.(?:json|lock)|Pipfile.*",
	/* Where such a set-up plausibly installs. Anything else may be built from the sources. */
	.keep = STRINGS(".venv", "venv", ".env", "env", ".tox", ".nox", "vendor", ".bundle", "deps", ".deps",
			"_deps", "third_party", "lua_modules", "__pypackages__"),
	.prepare_setup = keep_named_folders,
};
