#include "project/languages/python_suite.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "project/languages/local.h"
#include "util/path.h"

char *python_django_script(struct fileset *files)
{
	AUTO_STRVEC scripts = {0};

	fileset_find(&scripts, files, "^manage\\.py");
	fileset_find(&scripts, files, "^[^/\\n]+/manage\\.py");
	EACH(script, &scripts)
		if (!path_is_aside(*script) && !path_is_test(*script) &&
		    fileset_matches(files, *script, "DJANGO_SETTINGS_MODULE|\\bexecute_from_command_line\\b"))
			return xstrdup(*script);
	return NULL;
}

bool python_needs_pytest(const struct stack_draft *draft)
{
	if (draft->overrides->test)
		return strstr(draft->overrides->test, "pytest");
	return fileset_has_any(draft->files, "conftest\\.py|pytest\\.ini") ||
	       fileset_any_matches(draft->files, PYTHON_TEST_FILES,
				   "^(?:import|from) pytest|^(?:async )?def test");
}

/* pytest can run Django's tests only if it is told where the settings are. */
static bool pytest_knows_django(struct fileset *files)
{
	return fileset_any_matches(files, "\\.?pytest\\.(?:ini|toml)|pyproject\\.toml|setup\\.cfg|tox\\.ini",
				   "DJANGO_SETTINGS|--ds[ =]") ||
	       fileset_any_matches(files, "conftest\\.py", "DJANGO_SETTINGS|\\bsettings\\.configure\\(");
}

/* Django looks for tests below the folder that it is started in. */
static char *django_command(const char *script)
{
	AUTO_FREE char *folder = span_dup(path_folder(script));
	AUTO_FREE char *route = local_route("", folder);
	AUTO_BUF command = {0};

	if (*folder) {
		buf_puts(&command, "cd");
		local_add_word(&command, route);
		buf_puts(&command, " && ");
	}
	buf_puts(&command, "python3 manage.py test");
	return buf_take(&command);
}

static const char *plain_suite(const struct fileset *files, bool pytest)
{
	if (pytest && fileset_has_any(files, PYTEST_FILES))
		return "python3 -m pytest -q";
	if (pytest)
		return "python3 -m pytest -q -o 'python_files=test*.py'";
	/* Discovery enters only packages. */
	if (fileset_has_any(files, "^tests/test[^/\\n]*\\.py") && !fileset_has(files, "tests/__init__.py"))
		return "python3 -m unittest discover -v -s tests";
	return "python3 -m unittest discover -v";
}

/* The tests of a project inside this one need that project's dependencies. */
static void ignore_other_projects(struct buf *command, const struct stack_draft *draft)
{
	EACH(folder, &draft->project->foreign) {
		AUTO_FREE char *route = local_route(draft->project->root, *folder);
		AUTO_FILESET files = {0};

		fileset_below(&files, draft->tree, *folder);
		if (starts_with(route, "./") && fileset_has_any(&files, PYTEST_FILES) &&
		    fileset_has_any(&files, draft->language->roots)) {
			buf_puts(command, " --ignore");
			local_add_word(command, route);
		}
	}
}

void python_choose_suite(struct stack_draft *draft, bool pytest, const char *builds)
{
	struct stack *stack = draft->stack;
	AUTO_FREE char *script = python_django_script(draft->files);

	if (script && !pytest_knows_django(draft->files)) {
		AUTO_FREE char *django = django_command(script);

		draft->runner = "Django";
		stack->test = xformat("%s%s -v 2", builds, django);
		stack->hint = xformat(
			"Add a new test_NAME.py beside the other tests and run it with `%s%s DOTTED.MODULE`.",
			builds, django);
	} else {
		AUTO_BUF ignored = {0};

		if (pytest)
			ignore_other_projects(&ignored, draft);
		draft->runner = pytest ? "pytest" : "unittest";
		stack->test =
			xformat("%s%s%s", builds, plain_suite(draft->files, pytest), buf_text(&ignored));
		stack->hint = xformat("Add a new test_NAME.py and run it with `%spython3 -m %s FILE`.",
				      builds, pytest ? "pytest -q" : "unittest");
	}
	if (!fileset_has_any(draft->files, PYTHON_TEST_FILES))
		replace(&stack->test, NULL);
}
