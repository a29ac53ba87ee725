/* project/languages/rust.c: Rust, with Cargo. */
#include "project/ini.h"
#include "project/language.h"

#define RUSTUP "${RUSTUP_HOME:-~/.rustup}"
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

static void pass_mirrors(struct stack_draft *draft)
{
	const struct mirror_setting cargo[] = {{"cainfo", STRINGS("CARGO_HTTP_CAINFO")}, {0}};
	AUTO_BUF text = {0};
	AUTO_BUF config = {0};

	host_read(&text, "${CARGO_HOME:-~/.cargo}/config.toml");
	host_read(&text, "${CARGO_HOME:-~/.cargo}/config");
	struct span rest = buf_span(&text);

	mirrors_pass_settings(draft, cargo, rest, STRINGS("http"));
	for (struct ini_entry entry = {0}; ini_next(&rest, &entry);) {
		AUTO_FREE char *value = ini_words(entry.value);
		AUTO_FREE char *line = xformat("%.*s.%.*s = '%s'\n", SPAN_ARGS(entry.section),
					       SPAN_ARGS(entry.key), value ? value : "");

		if (!regex_test(span_of(line),
				"^(?:source\\..*\\.(?:replace-with|registry)|registries\\..*\\.index) "))
			continue;
		mirrors_allow(draft, value);
		mirrors_add_public(&config, line);
	}
	if (config.len)
		mirrors_write_config(draft, ".cargo", "config.toml", buf_text(&config));
}

const struct language language_rust = {
	.name = "Rust",
	.sources = ".rs",
	.lock_files = "Cargo.lock",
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
	.toolchains = {{"Rust", "cargo", "rust", .variable = "RUSTUP_TOOLCHAIN", .plugin = "rust",
			.pins = STRINGS("rust-toolchain.toml", "rust-toolchain"),
			.choice = RUSTUP "/settings.toml", .installs = STRINGS(RUSTUP "/toolchains/"),
			.manager = "rustup"}},
	/* Compiling in set-up only warms a cache. The suite will report code that does not build. */
	.recipes = {{"Cargo.toml", "Cargo", "cargo fetch && { cargo test --workspace --no-run || true; }",
		     "cargo test --workspace --no-fail-fast", .containing = "dependencies[].]|^\\[workspace"},
		    {"Cargo.toml", "Cargo", NULL, "cargo test --no-fail-fast"}},
	.hint = "Add tests/NAME.rs to the crate and run it with `cargo test --test NAME`. For a private item, add "
		"proof.rs with a #[test] and run `cp -r . /tmp/c && cd /tmp/c && cat proof.rs >> src/FILE.rs && "
		"cargo test TEST_NAME`.",
	.own_setup_path = STRINGS("{home}/.cargo/bin"),
	.manifests = "Cargo\\.(?:toml|lock)|\\.cargo/config(?:\\.toml)?",
	.env = STRINGS("CARGO_TARGET_DIR={home}/target", "CARGO_NET_OFFLINE=true", "CARGO_INCREMENTAL=0",
		       "CARGO_PROFILE_DEV_DEBUG=line-tables-only"),
	.setup_env = STRINGS("CARGO_NET_OFFLINE=false"),
	.keep = STRINGS("Cargo.lock"),
	.hosts = STRINGS("index.crates.io", "static.crates.io", "crates.io"),
	.prepare_setup = pass_mirrors,
};
