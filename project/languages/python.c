/* project/languages/python.c: Python, with pip, uv or Poetry. */
#include "project/ini.h"
#include "project/language.h"
#include "project/languages/python_tests.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

/* Inside a package, only pytest's names are tests: testing.py and testclient.py are usually product code. */
#define PYTEST_FILES "test_[^/\\n]*\\.py|[^/\\n]*_test\\.py"
#define UNITTEST_FILES "(?:^|tests?/(?:.*/)?)test[^/\\n]*\\.py"
#define TEST_FILES PYTEST_FILES "|tests?\\.py|" UNITTEST_FILES

#define PYTEST_ID "(\\S+\\.\\w+(?:::[^\\s\\[]+(?:\\[.*?\\])?)?)"
#define PYENV "${PYENV_ROOT:-~/.pyenv}"
#define NEWER_PYTHONS 8
#define EXTRAS "project.optional-dependencies"
#define GROUPS "dependency-groups"
#define GROUP_DEPTH 3
#define MAKE_VENV "python3 -m venv ~/venv"

/* What projects call the dependencies of their tests, narrowest first. */
static const char *const test_sets[] = {"test", "tests", "testing", "dev"};

static const char *test_set_in(struct span text, const char *section)
{
	for (size_t i = 0; i < COUNT(test_sets); i++)
		if (ini_find(text, section, test_sets[i]).data)
			return test_sets[i];
	return NULL;
}

static const char *test_extra(struct fileset *files)
{
	const char *extra = test_set_in(fileset_read(files, "pyproject.toml"), EXTRAS);

	if (!extra)
		extra = test_set_in(fileset_read(files, "setup.cfg"), "options.extras_require");
	for (size_t i = 0; !extra && i < COUNT(test_sets); i++) {
		AUTO_FREE char *pattern = xformat("(?s)extras_require.*[\"']%s[\"']\\s*:", test_sets[i]);

		if (fileset_matches(files, "setup.py", pattern))
			extra = test_sets[i];
	}
	return extra;
}

static bool host_has_pytest(const struct stack_draft *draft)
{
	const char *python = toolchains_program(draft->toolchains, "python3");
	AUTO_FREE char *prefix = toolchain_prefix(python);

	if (!prefix)
		return false;
	AUTO_FREE char *own = xformat("%s/lib/%s/site-packages/pytest", prefix, path_name(python));
	AUTO_FREE char *debian = xformat("%s/lib/python3/dist-packages/pytest", prefix);
	AUTO_FREE char *local = xformat("%s/local/lib/%s/dist-packages/pytest", prefix, path_name(python));

	return file_exists(own) || file_exists(debian) || file_exists(local);
}

static bool needs_pytest(const struct stack_draft *draft)
{
	if (draft->overrides->test)
		return strstr(draft->overrides->test, "pytest");
	return fileset_has_any(draft->files, "conftest\\.py|pytest\\.ini") ||
	       fileset_any_matches(draft->files, TEST_FILES, "^(?:import|from) pytest|^(?:async )?def test");
}

static bool has_extensions(struct fileset *files)
{
	return fileset_matches(files, "setup.py", "\\bext_modules\\b");
}

static char *suite_command(struct fileset *files, bool pytest)
{
	if (!fileset_has_any(files, TEST_FILES))
		return NULL;
	if (fileset_matches(files, "manage.py", "DJANGO_SETTINGS_MODULE") &&
	    !fileset_any_matches(files, "pytest\\.ini|pyproject\\.toml|setup\\.cfg|tox\\.ini",
				 "DJANGO_SETTINGS"))
		return xstrdup("python3 manage.py test -v 2");
	if (pytest && fileset_has_any(files, PYTEST_FILES))
		return xstrdup("python3 -m pytest -q");
	if (pytest)
		return xstrdup("python3 -m pytest -q -o 'python_files=test*.py'");
	/* Discovery enters only packages. */
	bool loose = fileset_has_any(files, "^tests/test[^/\\n]*\\.py") &&
		     !fileset_has(files, "tests/__init__.py");

	return xformat("python3 -m unittest discover -v%s", loose ? " -s tests" : "");
}

/* A compiled extension is the project's own build output, so each run makes it anew. */
static void choose_runner(struct stack_draft *draft, bool pytest)
{
	const char *build = has_extensions(draft->files) ? "python3 setup.py -q build_ext -i && " : "";
	AUTO_FREE char *suite = suite_command(draft->files, pytest);

	draft->runner = pytest ? "pytest" : "unittest";
	draft->stack->test = suite ? xformat("%s%s", build, suite) : NULL;
	draft->stack->hint = xformat("Add a new test_NAME.py and run it with `%spython3 -m %s FILE`.", build,
				     pytest ? "pytest -q" : "unittest");
}

static void add_word(struct buf *command, const char *word)
{
	buf_putc(command, ' ');
	text_shell_word(command, word);
}

/* Appends a TOML array of requirements. Only a recent pip could be asked for a group by its name. */
static void add_requirements(struct buf *out, struct span pyproject, const char *section, const char *key,
			     int depth)
{
	struct span array = key ? ini_find(pyproject, section, key) : (struct span){0};
	AUTO_STRVEC items = {0};

	regex_all(&items, array, "#.*(*SKIP)(*F)|(\\{.*?\\})|\"(.+?)\"|'(.+?)'");
	EACH(item, &items) {
		AUTO_FREE char *included =
			regex_first(span_of(*item), "^\\{ *include-group *= *[\"']([\\w.-]+)");

		if (!included)
			add_word(out, *item);
		else if (depth < GROUP_DEPTH && out->len < 8 * KIB && items.len < 64)
			add_requirements(out, pyproject, section, included, depth + 1);
	}
}

static void add_requirement_files(struct buf *out, const struct fileset *files)
{
	static const char *const kinds[] = {
		"^requirements(?:/base)?\\.txt",
		"^(?:requirements[-_/]test(?:s|ing)?|tests?[-_/]requirements)\\.txt",
		"^(?:requirements[-_/]dev|dev[-_]requirements)\\.txt",
	};
	bool has_tests = false;

	for (size_t i = 0; i < COUNT(kinds) && !has_tests; i++) {
		AUTO_STRVEC found = {0};

		fileset_find(&found, files, kinds[i]);
		has_tests = i && found.len;
		if (found.len)
			buf_printf(out, " -r %s", found.items[0]);
	}
}

static bool is_package(struct fileset *files)
{
	return fileset_matches(files, "setup.py", "\\bsetup\\(") ||
	       fileset_matches(files, "pyproject.toml", "^\\[(?:build-system|tool\\.setuptools)");
}

/* Whether the package has dependencies, or anything else that only installing it provides. */
static bool needs_installing(struct fileset *files)
{
	return fileset_any_matches(
		       files, "^(?:pyproject\\.toml|setup\\.py|setup\\.cfg)",
		       "^dependencies *= *\\[\\s*[^]\\s]|^dynamic\\b.*dependencies|install_requires|"
		       "entry.points|^\\[project\\.scripts|[-_](?:scm|vcs)\\b|ext_modules|"
		       "package.dir(?!.*\\bsrc\\b)") ||
	       fileset_any_matches(files, "^(?:src/)?\\w+/__init__\\.py",
				   "importlib.*metadata|pkg_resources");
}

/* Appends pip's arguments for the project and its tests. True if there is more than the bare package. */
static bool add_project(struct buf *out, struct fileset *files)
{
	struct span pyproject = fileset_read(files, "pyproject.toml");
	const char *extra = test_extra(files), *group = test_set_in(pyproject, GROUPS);

	if (group && extra && streq(group, "dev") != streq(extra, "dev"))
		*(streq(group, "dev") ? &group : &extra) = NULL;
	add_requirements(out, pyproject, GROUPS, group, 0);
	if (!is_package(files)) {
		add_requirements(out, pyproject, "project", "dependencies", 0);
		add_requirements(out, pyproject, EXTRAS, extra, 0);
		return out->len;
	}
	bool needed = out->len || extra || needs_installing(files);

	buf_printf(out, extra ? " -e '.[%s]'" : " -e .", extra);
	if (has_extensions(files))
		buf_puts(out, " setuptools");
	return needed;
}

static void adapt_pip(struct stack_draft *draft)
{
	AUTO_BUF listed = {0};
	AUTO_BUF packages = {0};
	bool on_host = host_has_pytest(draft);

	add_requirement_files(&listed, draft->files);
	if (!add_project(&packages, draft->files) && !listed.len && (on_host || !needs_pytest(draft))) {
		choose_runner(draft, on_host);
		return;
	}
	if (!regex_test(buf_span(&packages), " '?pytest(?![\\w-])"))
		buf_puts(&packages, " pytest");
	/* Two calls, since a file with hashes allows nothing beside it. */
	draft->stack->setup = xformat(MAKE_VENV "%s%s && pip install%s", listed.len ? " && pip install" : "",
				      buf_text(&listed), buf_text(&packages));
	choose_runner(draft, true);
}

/* Takes `setup` as the command of a client, which must fill the environment that is on every PATH. */
static void use_client(struct stack_draft *draft, struct buf *setup)
{
	replace(&draft->stack->setup, buf_take(setup));
	choose_runner(draft, true);
	if (draft->overrides->setup)
		return;
	strvec_pushf(&draft->stack->env, "VIRTUAL_ENV=%s/venv", draft->home);
	strvec_pushf(&draft->stack->env, "UV_PROJECT_ENVIRONMENT=%s/venv", draft->home);
}

static void adapt_uv(struct stack_draft *draft)
{
	struct span pyproject = fileset_read(draft->files, "pyproject.toml");
	const char *extra = test_set_in(pyproject, EXTRAS), *group = test_set_in(pyproject, GROUPS);
	AUTO_BUF setup = {0};

	/* Named outright, or uv would insist on the one in .python-version, which it cannot download. */
	buf_printf(&setup, "%s -p python3", draft->stack->setup);
	if (group && !streq(group, "dev"))
		buf_printf(&setup, " --no-default-groups --group %s", group);
	if (extra)
		buf_printf(&setup, " --extra %s", extra);
	buf_puts(&setup, " && uv pip install pytest");
	use_client(draft, &setup);
}

static void adapt_poetry(struct stack_draft *draft)
{
	struct span pyproject = fileset_read(draft->files, "pyproject.toml");
	AUTO_FREE char *group = regex_first(pyproject, "^\\[tool\\.poetry\\.group\\.(test(?:s|ing)?)\\]");
	const char *extra = test_set_in(pyproject, EXTRAS);
	AUTO_BUF setup = {0};

	buf_printf(&setup, MAKE_VENV " && %s --compile", draft->stack->setup);
	if (group)
		buf_printf(&setup, " --with %s", group);
	if (extra)
		buf_printf(&setup, " --extras %s", extra);
	buf_puts(&setup, " && pip install pytest");
	use_client(draft, &setup);
}

static void install_clients(struct stack_draft *draft, struct span commands)
{
	for (const char *const *name = STRINGS("poetry", "uv"); *name; name++) {
		AUTO_FREE char *call = xformat("(?:^|[;&|(]) *%s ", *name);

		if (regex_test(commands, call) && !toolchains_program(draft->toolchains, *name))
			buf_printf(&draft->preparation,
				   "python3 -m venv ~/.clients && ~/.clients/bin/pip install -q %s && "
				   "mkdir -p ~/.local/bin &&\nln -s ~/.clients/bin/%s ~/.local/bin/\n",
				   *name, *name);
	}
}

static void pass_mirrors(struct stack_draft *draft)
{
	const struct mirror_setting pip[] = {
		{"index-url", STRINGS("PIP_INDEX_URL", "UV_INDEX_URL")},
		{"extra-index-url", STRINGS("PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL")},
		{"find-links", STRINGS("PIP_FIND_LINKS")},
		{"no-index", STRINGS("PIP_NO_INDEX")},
		{"trusted-host", STRINGS("PIP_TRUSTED_HOST")},
		{"cert", STRINGS("PIP_CERT")},
		{0},
	};
	const struct mirror_setting uv[] = {
		{"index-url", STRINGS("UV_DEFAULT_INDEX")},
		{"url", STRINGS("UV_INDEX")},
		{"find-links", STRINGS("UV_FIND_LINKS")},
		{0},
	};
	const char *const *pip_files = STRINGS("/etc/xdg/pip/pip.conf", "/etc/pip.conf", "~/.pip/pip.conf",
					       (HOST_CONFIG "/pip/pip.conf"), "$PIP_CONFIG_FILE");
	AUTO_BUF pip_text = {0};
	AUTO_BUF uv_text = {0};

	for (; *pip_files && !streq(getenv("PIP_CONFIG_FILE"), "/dev/null"); pip_files++)
		host_read(&pip_text, *pip_files);
	mirrors_pass_settings(draft, pip, buf_span(&pip_text), STRINGS("global", "install"));
	host_read(&uv_text, getenv("UV_CONFIG_FILE") ? "$UV_CONFIG_FILE" : HOST_CONFIG "/uv/uv.toml");
	mirrors_pass_settings(draft, uv, buf_span(&uv_text), STRINGS("", "index"));
}

static long minor_version(struct span text, const char *pattern)
{
	AUTO_FREE char *digits = regex_first(text, pattern);

	return digits ? strtol(digits, NULL, 10) : 0;
}

/* Where the user's Python is too old for the project, takes the oldest installed one that is not. */
static void upgrade_python(const struct toolchain *tool, char **program, struct fileset *files)
{
	long found = minor_version(span_of(*program), "python3\\.(\\d\\d?)$");
	long needed = minor_version(fileset_read(files, "pyproject.toml"),
				    "^(?:requires-)?python *= *[\"'][>=~^ ]+3\\.(\\d\\d?)");
	char *newer = NULL;

	for (long minor = needed; !newer && found && found < needed && minor < needed + NEWER_PYTHONS;
	     minor++) {
		AUTO_FREE char *version = xformat("3.%ld", minor);

		newer = toolchain_installed(tool, version);
	}
	if (newer)
		replace(program, newer);
}

/* The tree's code must win over any copy of it that set-up installed. */
static void add_python_path(struct stack_draft *draft)
{
	if (fileset_has_any(draft->files, "^src/.*\\.py") && !fileset_has(draft->files, "src/__init__.py"))
		strvec_pushf(&draft->stack->env, "PYTHONPATH=%s/src:%s", draft->root, draft->root);
	else
		strvec_pushf(&draft->stack->env, "PYTHONPATH=%s", draft->root);
}

const struct language language_python = {
	.name = "Python",
	.sources = ".py .pyx",
	.auxiliary = ".pyi",
	.lock_files = "Pipfile.lock pdm.lock pixi.lock poetry.lock pylock.toml uv.lock",
	.comments = {{STRINGS("*.py", "*.py[ix]"), HASH_COMMENTS}},
	.roots = "pyproject\\.toml|setup\\.(?:py|cfg)|Pipfile|requirements\\.txt|manage\\.py",
	.test_names = NAMED_LIKE_TEST "\\.py|" TEST_FILES,
	.runner_files = "conftest\\.py|pytest\\.ini|tox\\.ini|noxfile\\.py",
	.defines_test = "^[ \\t]*(?:async )?def (test\\w*)\\(",
	.runner_call = "(?:\\A|[ /])(?:pytest|-m unittest|manage\\.py test)(?: |\\z)",
	.always_counted = true,
	.mixed_files = {{"pyproject.toml", "^\\[.*"}, {"setup.cfg", "^\\[.*"}},
	.gather_tests = python_gather_tests,
	.runners =
		{{"pytest", STRINGS(REPORTS_FOLDER "/pytest.xml"), pytest_read_report,
		  .call = "(?:\\S*python[\\d.]* (?:-\\w+ )*-m )?pytest", .passed = "PASSED " PYTEST_ID "$",
		  .failed = "(?:FAILED|ERROR) " PYTEST_ID "(?: - .*)?$",
		  .summary =
			  "(?:=+ )?((?:no tests ran|\\d+ (?:passed|failed|skipped|deselected|x[a-z]+|warnings?|errors?)"
			  "(?:, \\d+ [a-z ]+?)*)) in [\\d.]+ ?s"},
		 {"unittest", .read_output = unittest_read_output,
		  .call = "\\S*python[\\d.]* (?:-\\w+ )*-m unittest",
		  .ran_nothing = "Ran 0 tests|Found 0 test\\(s\\)"}},
	.ask_for_reports = pytest_ask,
	.toolchains = {{"Python", "python3", "python", .variable = "PYENV_VERSION", .plugin = "python",
			.pins = STRINGS(".python-version"), .choice = PYENV "/version",
			.installs = STRINGS(PYENV "/versions/", MANAGED("python", "python"),
					    "~/.local/share/uv/python/cpython-"),
			.upgrade = upgrade_python},
		       {"uv", "uv", "uv", .alone = true}},
	.recipes = {{"uv.lock", "uv", "uv sync --frozen --all-packages", .adapt = adapt_uv},
		    {"poetry.lock", "Poetry", "poetry install", .adapt = adapt_poetry},
		    {"pyproject.toml", "Poetry", "poetry install", .adapt = adapt_poetry,
		     .containing = "^\\[tool\\.poetry[].]"},
		    {"pyproject.toml", "pip", .adapt = adapt_pip},
		    {"setup.py", "pip", .adapt = adapt_pip},
		    {"requirements.txt", "pip", .adapt = adapt_pip},
		    {"", .adapt = adapt_pip}},
	.path = STRINGS("{home}/venv/bin", "{home}/.local/bin"),
	.own_setup_path = STRINGS("{root}/.venv/bin", "{root}/venv/bin"),
	.add_env = add_python_path,
	.install_clients = install_clients,
	.manifests =
		"pyproject\\.toml|setup\\.(?:py|cfg)|(?:uv|poetry)\\.(?:lock|toml)|requirements/.*\\.txt|"
		"[\\w.-]*(?:requirements|constraints)[\\w.-]*\\.(?:txt|in)",
	.env = STRINGS("PYTEST_ADDOPTS=-rpfE --continue-on-collection-errors", "UV_NO_SYNC=1",
		       "UV_PYTHON_DOWNLOADS=never", "PIP_DISABLE_PIP_VERSION_CHECK=1"),
	.setup_env = STRINGS("UV_COMPILE_BYTECODE=1", "UV_LINK_MODE=copy", "PIP_NO_CACHE_DIR=1",
			     "PIP_PROGRESS_BAR=off", "PIP_RETRIES=2", "POETRY_KEYRING_ENABLED=false",
			     "PYTHONPATH="),
	.keep = STRINGS("*.egg-info", "_version.py", "version.py", "__version__.py"),
	.discard = STRINGS(".cache/pip", ".cache/uv", ".cache/pypoetry/cache", ".cache/pypoetry/artifacts"),
	.hosts = STRINGS("pypi.org", "files.pythonhosted.org"),
	.prepare_setup = pass_mirrors,
};
