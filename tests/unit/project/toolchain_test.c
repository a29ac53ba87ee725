/* tests/unit/project/toolchain_test.c: which toolchain a project gets, and from where. */
#include "project/environment/packages.h"
#include "project/environment/version_needs.h"
#include "project/language.h"
#include "tests/unit/project/made_up_host.h"
#include "util/path.h"

#define PYTHON(range)                                                                                        \
	"a.py", "", "pyproject.toml", ("[project]\nrequires-python = '" range "'\ndependencies = ['a']\n")
#define NODE(range) "a.js", "", "package.json", ("{\"engines\": {\"node\": \"" range "\"}}")
#define RUST "a.rs", "", "Cargo.toml", ""

static struct example {
	const char *title;
	const char *const *files; /* the first is a source, whose folder is the project's */
	const char *versions, *unmet, *problem;
	const char *download; /* what micromamba is asked for, by a user who has it */
	const char *tools;
} examples[] = {
	{"the default", STRINGS(PYTHON(">=3.8")), "Python 3.11.7"},
	{"the closest newer one", STRINGS(PYTHON(">=3.12")), "Python 3.12.5"},
	{"the closest older one", STRINGS(PYTHON("<3.11")), "Python 3.9.1"},
	{"one with a number in its name", STRINGS(PYTHON("==3.13.*")), "Python 3.13.2"},
	{"a pin saved on Windows",
	 STRINGS("a.py", "", ".python-version", "\xEF\xBB\xBF# ours\r\n3.9\r\n3.12\r\n"), "Python 3.9.1"},
	{"a pin to an older patch", STRINGS("a.py", "", ".python-version", "3.12.0"), "Python 3.12.5"},
	{"a pin to a newer patch", STRINGS("a.py", "", ".python-version", "3.11.9"), "Python 3.11.7",
	 ".python-version asks for Python 3.11.9, but there is only 3.11.7"},
	{"a pin that the manifest rules out", STRINGS(PYTHON(">=3.12"), ".python-version", "3.9"),
	 "Python 3.12.5", ".python-version asks for Python 3.9"},
	{"the nearest pin",
	 STRINGS("a/b/a.py", "", "a/runtime.txt", "python-3.9.1", ".python-version", "3.12"), "Python 3.9.1"},
	{"asdf", STRINGS("a.py", "", ".tool-versions", "# python 3.12\npython\t3.9.1 3.12.5 # old\n"),
	 "Python 3.9.1"},
	{"mise", STRINGS("a.py", "", "mise.toml", "[tools]\npython = [{version = '3.9'}, '3.12']"),
	 "Python 3.9.1"},
	{"a pin that is not installed", STRINGS("a.py", "", ".python-version", "3.14.2"), "Python 3.11.7",
	 ".python-version asks for Python 3.14.2, but there is only 3.11.7",
	 .download = "'python>=3.14,<3.15' || echo"},
	{"a requirement that is not installed", STRINGS(PYTHON(">=3.14")), "Python 3.11.7",
	 "asks for Python >=3.14",
	 "pyproject.toml asks for Python >=3.14, but there is only 3.11.7; install that version, or install micromamba",
	 "'python>=3.14' || conda_fail"},
	{"an advisory requirement", STRINGS(NODE(">=22.13")), "Node 20.11.0",
	 "package.json asks for Node >=22.13", .download = "'nodejs>=22.13,<23' || conda_try"},
	{"a pin to an older minor version", STRINGS("a.js", "", ".nvmrc", "v20.2.0\n"), "Node 20.11.0"},
	{"a pin of Volta's", STRINGS("a.js", "", "package.json", "{\"volta\": {\"node\": \"20.12.1\"}}"),
	 "Node 20.11.0", "asks for Node 20.12.1", .download = "'nodejs>=20.12,<21'"},
	{"a later compatible release", STRINGS(RUST, "rust-toolchain", "1.70.0\n"), "Rust 1.80.0"},
	{"a channel", STRINGS(RUST, "rust-toolchain.toml", "toolchain = {channel = 'nightly'}"),
	 "Rust 1.82.0"},
	{"a channel that is not installed", STRINGS(RUST, "rust-toolchain", "[toolchain]\nchannel = 'beta'"),
	 "Rust 1.80.0", "rust-toolchain asks for Rust beta"},
	{"a pin of another language", STRINGS("a.py", "", ".nvmrc", "24"), "Python 3.11.7",
	 ".nvmrc asks for Node 24"},
	{"the user's choice", STRINGS("a.py", "", ".python-version", "3.12"), "Python 3.9.1, Node 20.11.0",
	 .tools = "python = 3.9, node>=18, <21"},
	{"a choice that is not installed", STRINGS("a.js", ""), "Node 20.11.0", ".assay asks for Node 22",
	 ".assay asks for Node 22, but there is only 20.11.0", "'nodejs>=22,<23' || conda_fail", "nodejs=22"},
	{"any other package", STRINGS("a.py", ""), "Python 3.11.7", NULL,
	 "needs dotnet (.assay), which this machine lacks", "'dotnet>=8' || conda_fail", "dotnet>=8"},
	{"a package that the system has", STRINGS("a.py", ""), "Python 3.11.7", .tools = "bash"},
	{"another channel", STRINGS("a.py", ""), "Python 3.11.7", NULL,
	 "'other::ruby' in the setting 'tools'", .tools = "other::ruby"},
};

static void gets_its_toolchain(void **state)
{
	const struct example *example = *state;
	const struct language *language = language_of(example->files[0]);
	const struct stack_overrides overrides = {.tools = STRINGS(example->tools)};
	AUTO_FREE char *root = span_dup(path_folder(example->files[0]));

	host_set_path(false);
	AUTO_STACK without = host_detect(language, root, example->files, &overrides);

	assert_string_equal(without.versions, example->versions);
	assert_lists(&without.unmet, example->unmet);
	assert_holds(without.problem, example->problem);
	host_set_path(true);
	AUTO_STACK with = host_detect(language, root, example->files, &overrides);

	assert_int_equal(strvec_has(&with.hosts, "conda.anaconda.org"), example->download != NULL);
	if (!example->download)
		return;
	assert_holds(with.preparation, example->download);
	assert_holds(with.problem, NULL);
	assert_lists(&with.unmet, NULL);
	assert_lists(&with.setup_mounts, "/mamba/micromamba");
	assert_string_not_equal(with.key.hex, without.key.hex);
}

static void calls_a_numbered_program_by_its_plain_name(void **state __attribute__((unused)))
{
	AUTO_STACK stack =
		host_detect(language_of("a.py"), "", STRINGS("a.py", "", ".python-version", "3.13"), NULL);

	assert_holds(stack.preparation, "/bin/python3.13 ~/.toolchains/bin/python3\n");
	assert_lists(&stack.env, ":/h/.toolchains/bin:");
}

static void records_a_version_that_is_left_to_conda_forge(void **state __attribute__((unused)))
{
	host_set_path(true);
	AUTO_STACK stack = host_detect(language_of("a.js"), "", STRINGS("a.js", "", ".nvmrc", "99"), NULL);

	assert_lists(&stack.unverified, ".nvmrc asks for Node 99");
	AUTO_STACK certain = host_detect(language_of("a.py"), "", STRINGS(PYTHON(">=3.99")), NULL);

	assert_lists(&certain.unverified, NULL);
}

static void prefers_what_ci_tests_to_a_shims_variable(void **state __attribute__((unused)))
{
	const char *workflow =
		"jobs: {test: {steps: [{uses: actions/setup-python@v5, with: {python-version: '3.12'}}, {run: pytest}]}}";
	const struct language *python = language_of("a.py");
	const struct stack_overrides none = {0};

	host_set_path(false);
	setenv("PYENV_VERSION", "3.9.1", 1);
	AUTO_STACK tested =
		host_detect(python, "", STRINGS("a.py", "", ".github/workflows/ci.yml", workflow), &none);
	AUTO_STACK pinned = host_detect(python, "", STRINGS("a.py", "", ".python-version", "3.12"), &none);

	unsetenv("PYENV_VERSION");
	assert_string_equal(tested.versions, "Python 3.12.5");
	assert_string_equal(pinned.versions, "Python 3.9.1");
}

static void keys_set_up_on_the_users_variables(void **state __attribute__((unused)))
{
	AUTO_STACK one =
		host_detect(NULL, "", NULL, &(struct stack_overrides){"true", .env = STRINGS("A=1")});
	AUTO_STACK two =
		host_detect(NULL, "", NULL, &(struct stack_overrides){"true", .env = STRINGS("A=2")});

	assert_string_not_equal(one.key.hex, two.key.hex);
}

static void takes_the_versions_of_a_matrix_as_alternatives(void **state __attribute__((unused)))
{
	static const struct toolchain node = {"Node", "node", "nodejs", .by_major = true};
	AUTO(declarations_release) struct declarations declared = {0};
	AUTO_STRVEC missed = {0};
	AUTO_BUF wanted = {0};

	for (const char *const *range = STRINGS("22.x", "16", "nightly", "22.x"); *range; range++)
		declare_version(&declared, "nodejs", *range, "ci.yml", VERSION_TESTED);
	declare_version(&declared, "nodejs", ">=18", "package.json", VERSION_REQUIRED);
	struct version_needs needs = version_needs_of(&declared, &node);

	range_print(&wanted, &needs.wanted);
	assert_string_equal(buf_text(&wanted), ">=18,<23");
	version_needs_missed(&missed, &needs, 20 * VERSION_MAJOR, VERSION_TESTED);
	assert_lists(&missed, NULL);
	version_needs_missed(&missed, &needs, 24 * VERSION_MAJOR, VERSION_TESTED);
	assert_lists(&missed, "ci.yml asks for Node 22.x or 16");
}

static void follows_a_mirror_and_keeps_its_token_secret(void **state __attribute__((unused)))
{
	static const char *const rows[][2] = {
		{"channel_alias: https://m.test/t/token/", "=https://m.test/t/token/conda-forge"},
		{"custom_channels: {conda-forge: 'https://me:token@m.test'}",
		 "=https://me:token@m.test/conda-forge"},
		{"mirrored_channels:\n  conda-forge: [https://m.test/t/token/cf]",
		 "=https://m.test/t/token/cf"},
		{"channels: [other, https://m.test/t/token/conda-forge]",
		 "=https://m.test/t/token/conda-forge"},
	};

	host_set_path(true);
	for (size_t i = 0; i < COUNT(rows); i++) {
		host_write(STRINGS(".condarc", rows[i][0]));
		AUTO_STACK stack =
			host_detect(NULL, "", NULL, &(struct stack_overrides){.tools = STRINGS("dotnet=8")});

		assert_int_equal(stack.hosts.len, 1);
		assert_lists(&stack.hosts, "m.test");
		assert_lists(&stack.setup_secrets, rows[i][1]);
		assert_null(strstr(stack.preparation, "m.test"));
	}
	host_write(STRINGS(".condarc", ""));
}

static void names_the_system_packages_that_it_cannot_supply(void **state __attribute__((unused)))
{
	for (int micromamba = 0; micromamba <= 1; micromamba++) {
		AUTO_STACK stack = {0};
		AUTO_STRVEC chosen = {0};
		struct stack_draft draft = {&stack, .files = &(struct fileset){host_repo}};

		host_set_path(micromamba);
		strvec_push_all(&draft.declared.packages, STRINGS("made-up", "bash", "libexpat1-dev",
								  "libmadeup-1.0-dev", "$(x)", "made-up"));
		packages_choose(&chosen, &draft);
		declarations_release(&draft.declared);
		assert_int_equal(chosen.len, micromamba);
		assert_lists(&chosen, micromamba ? "libmadeup" : NULL);
		assert_lists(&stack.unmet, "asks for libmadeup-1.0-dev, made-up, which");
		assert_holds(stack.problem, NULL);
	}
}

static int make_host(void **state __attribute__((unused)))
{
	/* clang-format off */
	host_make(STRINGS(
		"bin/python3", SAYS("Python 3.11.7"),
		"bin/python3.13", SAYS("Python 3.13.2"),
		"bin/node", SAYS("v20.11.0"),
		"bin/cargo", SAYS("cargo 1.80.0"),
		".pyenv/versions/3.8.1/bin/python3", SAYS("Python 3.8.1"),
		".pyenv/versions/3.9.1/bin/python3", SAYS("Python 3.9.1"),
		".pyenv/versions/3.12.1/bin/python3", SAYS("Python 3.12.1"),
		".pyenv/versions/3.12.5/bin/python3", SAYS("Python 3.12.5"),
		".rustup/toolchains/nightly-x86_64/bin/cargo", SAYS("cargo 1.82.0-nightly")));
	/* clang-format on */
	return 0;
}

int main(void)
{
	struct CMUnitTest tests[7 + COUNT(examples)] = {
		cmocka_unit_test(calls_a_numbered_program_by_its_plain_name),
		cmocka_unit_test(records_a_version_that_is_left_to_conda_forge),
		cmocka_unit_test(prefers_what_ci_tests_to_a_shims_variable),
		cmocka_unit_test(keys_set_up_on_the_users_variables),
		cmocka_unit_test(takes_the_versions_of_a_matrix_as_alternatives),
		cmocka_unit_test(follows_a_mirror_and_keeps_its_token_secret),
		cmocka_unit_test(names_the_system_packages_that_it_cannot_supply),
	};

	for (size_t i = 0; i < COUNT(examples); i++)
		tests[7 + i] = (struct CMUnitTest){examples[i].title, gets_its_toolchain,
						   .initial_state = &examples[i]};
	return cmocka_run_group_tests(tests, make_host, host_remove);
}
