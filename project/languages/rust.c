/* project/languages/rust.c: Rust, with Cargo. */
#include "project/languages/rust.h"

#include "project/environment/conda.h"
#include "project/file_kind.h"
#include "project/language.h"
#include "project/languages/local.h"
#include "project/languages/rust_crates.h"
#include "util/path.h"

#define RUSTUP "${RUSTUP_HOME:-~/.rustup}"
#define CARGO_CONFIG "${CARGO_HOME:-~/.cargo}/config"
#define REGISTRY_HOSTS STRINGS("index.crates.io", "static.crates.io", "crates.io")
#define CARGO_NAME "(.+?)(?: \\(line \\d+\\)(?: - [a-z ]+)?)?"
#define CARGO_ID "test " CARGO_NAME " \\.\\.\\. "

/* Cargo runs each block of code in a doc comment, unless the block is marked as something else. */
static void gather_examples(struct buf *out, struct span source)
{
	AUTO_REGEX *block = regex_of("^[ \\t]*//[/!] *(```.*\\n(?:[ \\t]*//[/!].*\\n)*?[ \\t]*//[/!] *```)");
	struct span found;

	for (size_t at = 0; regex_next(block, source, &at, &found) > 0;)
		if (regex_test(found, "\\A```(?:rust|should_panic|no_run|compile_fail|edition\\d+|[, ])*$"))
			buf_add(out, found);
}

/* Gathers each item under #[cfg(test)] or #[test]. Braces count, unless in a literal or a comment. */
static void gather_tests(struct buf *out, struct span source)
{
	AUTO_REGEX *attribute = regex_of("^\\s*#\\[(?:cfg\\((?:all\\()?test\\b.*|(?:\\w+::)?test)\\]");
	AUTO_REGEX *token = regex_of("\"(?:[^\"\\\\]++|\\\\(?s:.))*+\"|'(?:\\\\.|[^\\\\'])'|//.*|[{};]");
	struct span start, found;

	gather_examples(out, source);
	for (size_t offset = 0; regex_next(attribute, source, &offset, &start) > 0;) {
		int depth = 0;

		while (regex_next(token, source, &offset, &found) > 0) {
			depth += span_is(found, "{") - span_is(found, "}");
			if (depth <= 0 && (span_is(found, "}") || span_is(found, ";")))
				break;
		}
		buf_add(out,
			span_trim(span_skip(span_head(source, offset), (size_t)(start.data - source.data))));
	}
}

/* With -q no test has a line of its own, but each program still ends with a list of those that failed. */
static void read_quiet_failures(struct test_report *out, struct span lines, struct fileset *files)
{
	AUTO_REGEX *list = regex_of("^failures:\\n((?:    .+\\n)++)\\ntest result: ");
	AUTO_STRVEC names = {0};
	struct span found;

	(void)files;
	if (regex_test(lines, "^" CARGO_ID "FAILED$"))
		return;
	for (size_t at = 0; regex_next(list, lines, &at, &found) > 0;)
		regex_all(&names, found, "^    " CARGO_NAME "$");
	EACH(name, &names)
		test_report_add(out, *name, NULL, TEST_FAILED);
}

/*
 * Copies one key of each source or registry, which leaves their tokens behind. JSON's strings are TOML's too.
 */
static void copy_setting(struct buf *config, struct stack_draft *draft, const cJSON *settings,
			 const char *table, const char *key)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, json_get(settings, table)) {
		if (!entry->string || !json_text(entry, key))
			continue;
		AUTO_JSON *name = cJSON_CreateString(entry->string);
		AUTO_BUF line = {0};

		buf_printf(&line, "%s.", table);
		json_print(&line, name);
		buf_printf(&line, ".%s = ", key);
		json_print(&line, json_get(entry, key));
		buf_putc(&line, '\n');
		mirrors_allow(draft, json_text(entry, key));
		mirrors_add_public(config, buf_text(&line));
	}
}

/* Of the two names that its settings may have, Cargo prefers the older. */
static void pass_mirrors(struct stack_draft *draft)
{
	AUTO_JSON *settings = mirrors_read_toml(CARGO_CONFIG);
	AUTO_BUF config = {0};

	if (!settings)
		settings = mirrors_read_toml(CARGO_CONFIG ".toml");
	mirrors_pass_setting(draft, STRINGS("CARGO_HTTP_CAINFO"),
			     document_text(settings, STRINGS("http", "cainfo")));
	copy_setting(&config, draft, settings, "source", "replace-with");
	copy_setting(&config, draft, settings, "source", "registry");
	copy_setting(&config, draft, settings, "registries", "index");
	if (config.len)
		mirrors_write_config(draft, ".cargo", "config.toml", buf_text(&config));
}

/* Appends the folders of the outermost crates in or below `folder`. */
static void find_crates(struct strvec *out, const struct stack_draft *draft, const char *folder)
{
	AUTO_STRVEC manifests = {0};

	if (local_has(draft->tree, folder, "Cargo.toml")) {
		strvec_push(out, folder);
		return;
	}
	fileset_find(&manifests, draft->tree, "Cargo\\.toml");
	EACH(manifest, &manifests) {
		AUTO_FREE char *crate = span_dup(path_folder(*manifest));
		AUTO_FREE char *outer = fileset_nearest(draft->tree, crate, "Cargo.toml");

		if (folder_holds(folder, crate) && !path_is_aside(*manifest + strlen(folder)) &&
		    (!outer || strlen(outer) < strlen(folder)))
			strvec_push(out, crate);
	}
}

static void allow_registry(struct stack_draft *draft)
{
	/* The user's own set-up gets every language's registry anyway. */
	if (draft->overrides->setup || strvec_has(&draft->stack->hosts, REGISTRY_HOSTS[0]))
		return;
	strvec_push_all(&draft->stack->hosts, REGISTRY_HOSTS);
	pass_mirrors(draft);
}

void rust_allow_registry(struct stack_draft *draft)
{
	if (fileset_has_any(draft->workspace, "Cargo\\.toml"))
		allow_registry(draft);
}

void rust_join_setup(struct stack_draft *draft, const char *folder)
{
	AUTO_STRVEC crates = {0};

	find_crates(&crates, draft, folder);
	if (!crates.len)
		return;
	allow_registry(draft);
	strvec_push(&draft->stack->keep, "Cargo.lock");
	if (toolchains_source(draft->toolchains, "cargo") == TOOL_MISSING)
		conda_require(draft, "rust", "Rust (Cargo.toml)", "cargo");
	EACH(crate, &crates) {
		AUTO_FREE char *manifest = xformat("%s/%s/Cargo.toml", draft->top, *crate);

		rust_add_inputs(draft, *crate);
		if (draft->overrides->setup)
			continue;
		buf_puts(&draft->preparation, "cargo fetch --manifest-path");
		local_add_word(&draft->preparation, manifest);
		buf_putc(&draft->preparation, '\n');
	}
}

static void prepare_setup(struct stack_draft *draft)
{
	pass_mirrors(draft);
	if (fileset_has(draft->workspace, "Cargo.toml"))
		rust_add_inputs(draft, draft->project->workspace);
}

/* Cargo builds in the home, which the layer keeps, unless the tests look for programs in the usual place. */
static void place_target(struct stack_draft *draft)
{
	const char *folder = draft->workspace->folder;

	if (fileset_has(draft->workspace, "Cargo.toml") &&
	    fileset_any_matches(draft->workspace, "tests/.*\\.rs", "\\btarget/(?:debug|release)\\b"))
		strvec_pushf(&draft->stack->keep, "/%starget", folder ? folder : "");
	else
		strvec_pushf(&draft->stack->env, "CARGO_TARGET_DIR=%s/target", draft->home);
}

const struct language language_rust = {
	.name = "Rust",
	.sources = ".rs",
	.lock_files = "Cargo.lock",
	.extends_others = true,
	.comments = {{STRINGS("*.rs"), SLASH_COMMENTS}},
	.roots = "Cargo\\.toml",
	.defines_test = "#\\[(?:\\w+::)?test\\b.*?\\](?:\\s*#\\[.*\\])*\\s*(?:pub )?(?:async )?fn (\\w+)",
	.runner_call = "\\bcargo test\\b",
	.always_counted = true,
	.mixed_files = {{"Cargo.toml", "^\\[.*"}},
	.gather_tests = gather_tests,
	/* Only nightly Rust writes reports. */
	.runners = {{"cargo test", .passed = CARGO_ID "ok$", .failed = CARGO_ID "FAILED$",
		     .skipped = CARGO_ID "ignored", .summary = "test result: .*?(?=; finished|$)",
		     .read_output = read_quiet_failures}},
	.read_links = rust_read_links,
	.read_needs = rust_read_needs,
	.selector = &rust_selector,
	.build = &rust_build,
	.toolchains = {{"Rust", "cargo", "rust", .variable = "RUSTUP_TOOLCHAIN",
			.choice = RUSTUP "/settings.toml", .installs = STRINGS(RUSTUP "/toolchains/"),
			.manager = "rustup", .compatible = true}},
	/* Compiling in set-up only warms a cache. The suite will report code that does not build. */
	.recipes = {{"Cargo.toml", "Cargo", "cargo fetch && { cargo test --workspace --no-run || true; }",
		     "cargo test --workspace --no-fail-fast", .fits = rust_needs_setup},
		    {"Cargo.toml", "Cargo", NULL, "cargo test --no-fail-fast"}},
	.hint = "Add tests/NAME.rs to the crate and run it with `cargo test --test NAME`. For a private item, add "
		"proof.rs with a #[test] and run `cp -r . /tmp/c && cd /tmp/c && cat proof.rs >> src/FILE.rs && "
		"cargo test TEST_NAME`.",
	.own_setup_path = STRINGS("{home}/.cargo/bin"),
	.add_env = place_target,
	.manifests = "Cargo\\.(?:toml|lock)|\\.cargo/config(?:\\.toml)?",
	.env = STRINGS("CARGO_NET_OFFLINE=true", "CARGO_INCREMENTAL=0", "CARGO_PROFILE_DEV_DEBUG=1"),
	.install_variables = "CARGO_HOME",
	.setup_env = STRINGS("CARGO_NET_OFFLINE=false"),
	.keep = STRINGS("Cargo.lock"),
	.hosts = REGISTRY_HOSTS,
	.prepare_setup = prepare_setup,
};
