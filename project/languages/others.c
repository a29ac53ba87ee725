/*
 * project/languages/others.c: the languages and clients that assay recognises but cannot run. With no recipe,
 * what is said here of set-up applies only to one that the user wrote.
 */
#include "project/language.h"

static void keep_named_folders(struct stack_draft *draft)
{
	regex_all(&draft->stack->keep, span_of(draft->stack->setup),
		  "(?:--target[ =]|install.* -t |\\bvenv |virtualenv )(?:\\./)?(\\.?\\w[\\w./-]*)");
}

const struct language language_others = {
	.sources =
		".asm .bash .clj .cs .cu .dart .el .erl .ex .exs .f90 .hs .jl .lua .m .ml .mli .mm .nim .php "
		".pl .pm .proto .ps1 .r .rb .s .sh .sql .swift .tf .zig .zsh",
	.lock_files = "Gemfile.lock Package.resolved Podfile.lock composer.lock flake.lock mix.lock "
		      "packages.lock.json pubspec.lock",
	.comments = {{STRINGS("*.css", "*.scss"), BLOCK_COMMENTS},
		     {STRINGS("*.swift", "*.cs", "*.dart", "*.zig", "*.proto"), SLASH_COMMENTS},
		     {STRINGS("*.rb", "*.sh", "*.bash", "*.p[lm]", "*.[Rr]", "*.toml", "*.yml", "*.yaml",
			      "*.cfg", "*.ex", "*.exs", "*.jl", "*.awk"),
		      HASH_COMMENTS},
		     {STRINGS("*.sql", "*.lua", "*.hs"), "-- ", "", .live = STRINGS(";", "{{", "{%")}},
	.test_files = {{"[^/]*_spec\\.rb"}},
	.manifests = "^Makefile|Gemfile(?:\\.lock)?|composer\\.(?:json|lock)|Pipfile.*",
	/* Where such a set-up plausibly installs. Anything else may be built from the sources. */
	.keep = STRINGS(".venv", "venv", ".env", "env", ".tox", ".nox", "vendor", ".bundle", "deps", ".deps",
			"_deps", "third_party", "lua_modules", "__pypackages__"),
	.prepare_setup = keep_named_folders,
};
