/* project/languages/python.c: fits the Python rows to a project. */
#include "project/ini.h"
#include "project/table.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define TEST_FILES "test[^/\\n]*\\.py|[^/\\n]*_test\\.py"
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

static const char *test_extra(struct survey *survey)
{
	const char *extra = test_set_in(survey_read(survey, "pyproject.toml"), EXTRAS);

	if (!extra)
		extra = test_set_in(survey_read(survey, "setup.cfg"), "options.extras_require");
	for (size_t i = 0; !extra && i < COUNT(test_sets); i++) {
		AUTO_FREE char *pattern = xformat("(?s)extras_require.*[\"']%s[\"']\\s*:", test_sets[i]);

		if (survey_mentions(survey, "setup.py", pattern))
			extra = test_sets[i];
	}
	return extra;
}

static bool host_has_pytest(const struct plan *plan)
{
	const char *python = plan->toolchains->programs[TOOL_PYTHON];
	AUTO_FREE char *prefix = toolchains_prefix(plan->toolchains, TOOL_PYTHON);

	if (!prefix)
		return false;
	AUTO_FREE char *own = xformat("%s/lib/%s/site-packages/pytest", prefix, path_name(python));
	AUTO_FREE char *debian = xformat("%s/lib/python3/dist-packages/pytest", prefix);
	AUTO_FREE char *local = xformat("%s/local/lib/%s/dist-packages/pytest", prefix, path_name(python));

	return file_exists(own) || file_exists(debian) || file_exists(local);
}

static bool needs_pytest(const struct plan *plan)
{
	if (plan->overrides->test)
		return strstr(plan->overrides->test, "pytest");
	return survey_finds(plan->survey, "conftest\\.py|pytest\\.ini") ||
	       survey_any_mentions(plan->survey, TEST_FILES, "^(?:import|from) pytest|^(?:async )?def test");
}

static bool has_extensions(struct survey *survey)
{
	return survey_mentions(survey, "setup.py", "\\bext_modules\\b");
}

static char *suite_command(struct survey *survey, bool pytest)
{
	if (!survey_finds(survey, TEST_FILES))
		return NULL;
	if (survey_mentions(survey, "manage.py", "DJANGO_SETTINGS_MODULE") &&
	    !survey_any_mentions(survey, "pytest\\.ini|pyproject\\.toml|setup\\.cfg|tox\\.ini",
				 "DJANGO_SETTINGS"))
		return xstrdup("python3 manage.py test -v 2");
	if (pytest && survey_finds(survey, "test_[^/\\n]*\\.py|[^/\\n]*_test\\.py"))
		return xstrdup("python3 -m pytest -q");
	if (pytest)
		return xstrdup("python3 -m pytest -q -o 'python_files=test*.py'");
	/* Discovery enters only packages. */
	bool loose =
		survey_finds(survey, "^tests/test[^/\\n]*\\.py") && !survey_has(survey, "tests/__init__.py");

	return xformat("python3 -m unittest discover -v%s", loose ? " -s tests" : "");
}

/* A compiled extension is the project's own build output, so each run makes it anew. */
static void choose_runner(struct plan *plan, bool pytest)
{
	const char *build = has_extensions(plan->survey) ? "python3 setup.py -q build_ext -i && " : "";
	AUTO_FREE char *suite = suite_command(plan->survey, pytest);

	plan->runner = pytest ? "pytest" : "unittest";
	plan->stack->test = suite ? xformat("%s%s", build, suite) : NULL;
	plan->stack->hint = xformat("Add a new test_NAME.py and run it with `%spython3 -m %s FILE`.", build,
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

	all_matches(&items, array, "#.*(*SKIP)(*F)|(\\{.*?\\})|\"(.+?)\"|'(.+?)'");
	EACH(item, &items) {
		AUTO_FREE char *included =
			first_match(span_of(*item), "^\\{ *include-group *= *[\"']([\\w.-]+)");

		if (!included)
			add_word(out, *item);
		else if (depth < GROUP_DEPTH && out->len < 8 * KIB && items.len < 64)
			add_requirements(out, pyproject, section, included, depth + 1);
	}
}

static void add_requirement_files(struct buf *out, const struct survey *survey)
{
	static const char *const kinds[] = {
		"^requirements(?:/base)?\\.txt",
		"^(?:requirements[-_/]test(?:s|ing)?|tests?[-_/]requirements)\\.txt",
		"^(?:requirements[-_/]dev|dev[-_]requirements)\\.txt",
	};
	bool has_tests = false;

	for (size_t i = 0; i < COUNT(kinds) && !has_tests; i++) {
		AUTO_STRVEC found = {0};

		survey_find(&found, survey, kinds[i]);
		has_tests = i && found.len;
		if (found.len)
			buf_printf(out, " -r %s", found.items[0]);
	}
}

static bool is_package(struct survey *survey)
{
	return survey_mentions(survey, "setup.py", "\\bsetup\\(") ||
	       survey_mentions(survey, "pyproject.toml", "^\\[(?:build-system|tool\\.setuptools)");
}

/* Whether the package has dependencies, or anything else that only installing it provides. */
static bool needs_installing(struct survey *survey)
{
	return survey_any_mentions(
		       survey, "^(?:pyproject\\.toml|setup\\.py|setup\\.cfg)",
		       "^dependencies *= *\\[\\s*[^]\\s]|^dynamic\\b.*dependencies|install_requires|"
		       "entry.points|^\\[project\\.scripts|[-_](?:scm|vcs)\\b|ext_modules|"
		       "package.dir(?!.*\\bsrc\\b)") ||
	       survey_any_mentions(survey, "^(?:src/)?\\w+/__init__\\.py",
				   "importlib.*metadata|pkg_resources");
}

/* Appends pip's arguments for the project and its tests. True if there is more than the bare package. */
static bool add_project(struct buf *out, struct survey *survey)
{
	struct span pyproject = survey_read(survey, "pyproject.toml");
	const char *extra = test_extra(survey), *group = test_set_in(pyproject, GROUPS);

	if (group && extra && streq(group, "dev") != streq(extra, "dev"))
		*(streq(group, "dev") ? &group : &extra) = NULL;
	add_requirements(out, pyproject, GROUPS, group, 0);
	if (!is_package(survey)) {
		add_requirements(out, pyproject, "project", "dependencies", 0);
		add_requirements(out, pyproject, EXTRAS, extra, 0);
		return out->len;
	}
	bool needed = out->len || extra || needs_installing(survey);

	buf_printf(out, extra ? " -e '.[%s]'" : " -e .", extra);
	if (has_extensions(survey))
		buf_puts(out, " setuptools");
	return needed;
}

void refine_pip(struct plan *plan)
{
	AUTO_BUF files = {0};
	AUTO_BUF packages = {0};
	bool on_host = host_has_pytest(plan);

	add_requirement_files(&files, plan->survey);
	if (!add_project(&packages, plan->survey) && !files.len && (on_host || !needs_pytest(plan))) {
		choose_runner(plan, on_host);
		return;
	}
	if (!mentions(buf_span(&packages), " '?pytest(?![\\w-])"))
		buf_puts(&packages, " pytest");
	/* Two calls, since a file with hashes allows nothing beside it. */
	plan->stack->setup = xformat(MAKE_VENV "%s%s && pip install%s", files.len ? " && pip install" : "",
				     buf_text(&files), buf_text(&packages));
	choose_runner(plan, true);
}

/* The client fills the environment that every command finds on its PATH. */
static void use_home_venv(struct plan *plan)
{
	if (plan->overrides->setup)
		return;
	strvec_pushf(&plan->stack->env, "VIRTUAL_ENV=%s/venv", plan->home);
	strvec_pushf(&plan->stack->env, "UV_PROJECT_ENVIRONMENT=%s/venv", plan->home);
}

void refine_uv(struct plan *plan)
{
	struct span pyproject = survey_read(plan->survey, "pyproject.toml");
	const char *extra = test_set_in(pyproject, EXTRAS), *group = test_set_in(pyproject, GROUPS);
	AUTO_BUF setup = {0};

	/* Named outright, or uv would insist on the one in .python-version, which it cannot download. */
	buf_printf(&setup, "%s -p python3", plan->stack->setup);
	if (group && !streq(group, "dev"))
		buf_printf(&setup, " --no-default-groups --group %s", group);
	if (extra)
		buf_printf(&setup, " --extra %s", extra);
	buf_puts(&setup, " && uv pip install pytest");
	replace(&plan->stack->setup, buf_take(&setup));
	use_home_venv(plan);
	choose_runner(plan, true);
}

void refine_poetry(struct plan *plan)
{
	struct span pyproject = survey_read(plan->survey, "pyproject.toml");
	AUTO_FREE char *group = first_match(pyproject, "^\\[tool\\.poetry\\.group\\.(test(?:s|ing)?)\\]");
	const char *extra = test_set_in(pyproject, EXTRAS);
	AUTO_BUF setup = {0};

	buf_printf(&setup, MAKE_VENV " && %s --compile", plan->stack->setup);
	if (group)
		buf_printf(&setup, " --with %s", group);
	if (extra)
		buf_printf(&setup, " --extras %s", extra);
	buf_puts(&setup, " && pip install pytest");
	replace(&plan->stack->setup, buf_take(&setup));
	use_home_venv(plan);
	choose_runner(plan, true);
}

static void install_client(struct plan *plan, const char *name)
{
	buf_printf(
		&plan->prelude,
		"python3 -m venv ~/.clients && ~/.clients/bin/pip install -q %s && mkdir -p ~/.local/bin &&\n"
		"ln -s ~/.clients/bin/%s ~/.local/bin/\n",
		name, name);
}

void provide_python_clients(struct plan *plan, struct span commands)
{
	if (mentions(commands, "(?:^|[;&|(]) *poetry "))
		install_client(plan, "poetry");
	if (mentions(commands, "(?:^|[;&|(]) *uv ") && !plan->toolchains->programs[TOOL_UV])
		install_client(plan, "uv");
}
