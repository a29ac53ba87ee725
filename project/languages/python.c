/* project/languages/python.c: Python, with pip, uv, Poetry, PDM or Pipenv. */
#include "project/language.h"
#include "project/languages/python_bytecode.h"
#include "project/languages/python_packages.h"
#include "project/languages/python_setup.h"
#include "project/languages/python_suite.h"
#include "project/languages/python_tests.h"

#define PYTEST_ID "(\\S+\\.\\w+(?:::[^\\s\\[]+(?:\\[.*?\\])?)?)"
#define PYENV "${PYENV_ROOT:-~/.pyenv}"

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
	.test_names = NAMED_LIKE_TEST "\\.py|" PYTHON_TEST_FILES,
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
	.read_links = python_read_links,
	.read_needs = python_read_needs,
	.selector = &python_selector,
	.coverage = &python_coverage,
	.toolchains = {{"Python", "python3", "python", .variable = "PYENV_VERSION",
			.choice = PYENV "/version",
			.installs = STRINGS(PYENV "/versions/", MANAGED("python", "python"),
					    "${UV_PYTHON_INSTALL_DIR:-~/.local/share/uv/python}/cpython-",
					    "$RUNNER_TOOL_CACHE/Python/")},
		       {"uv", "uv", "uv", .alone = true, .compatible = true, .lenient = true}},
	.recipes = {{"uv.lock", "uv", "uv sync --frozen --all-packages", .adapt = python_adapt_uv},
		    {"poetry.lock", "Poetry", "poetry install", .adapt = python_adapt_poetry},
		    {"pdm.lock", "PDM", "pdm sync", .adapt = python_adapt_pdm},
		    {"Pipfile.lock", "Pipenv", "pipenv sync --dev", .adapt = python_adapt_pipenv},
		    {PYPROJECT, "Poetry", "poetry install", .adapt = python_adapt_poetry,
		     .fits = python_fits_poetry},
		    {PYPROJECT, "uv", "uv sync --all-packages", .adapt = python_adapt_uv,
		     .fits = python_fits_uv},
		    {PYPROJECT, "PDM", "pdm install", .adapt = python_adapt_pdm, .fits = python_fits_pdm},
		    {"Pipfile", "Pipenv", "pipenv install --dev --skip-lock", .adapt = python_adapt_pipenv},
		    {PYPROJECT, "pip", .adapt = python_adapt_pip},
		    {"setup.py", "pip", .adapt = python_adapt_pip},
		    {"requirements.txt", "pip", .adapt = python_adapt_pip},
		    {"manage.py", "pip", .adapt = python_adapt_pip},
		    {"", .adapt = python_adapt_pip}},
	.path = STRINGS("{home}/venv/bin", "{home}/.local/bin"),
	.own_setup_path = STRINGS("{root}/.venv/bin", "{root}/venv/bin"),
	.add_env = add_python_path,
	.install_clients = python_install_clients,
	.finish_layer = python_finish_layer,
	.manifests =
		"pyproject\\.toml|setup\\.(?:py|cfg)|(?:uv|poetry|pdm)\\.(?:lock|toml)|Pipfile(?:\\.lock)?|"
		"requirements/.*\\.txt|"
		"[\\w.-]*(?:requirements|constraints)[\\w.-]*\\.(?:txt|in)",
	.env = STRINGS("PYTEST_ADDOPTS=-rpfE --continue-on-collection-errors", "UV_NO_SYNC=1",
		       "UV_PYTHON_DOWNLOADS=never", "PIP_DISABLE_PIP_VERSION_CHECK=1"),
	.install_variables = "PIP_CACHE_DIR PIP_USER PIP_TARGET PIP_PREFIX PIP_ROOT POETRY_CACHE_DIR "
			     "UV_PROJECT_ENVIRONMENT UV_SYSTEM_PYTHON UV_NO_DEV",
	.setup_env = STRINGS("UV_COMPILE_BYTECODE=1", "UV_LINK_MODE=copy", "PIP_NO_CACHE_DIR=1",
			     "PIP_PROGRESS_BAR=off", "PIP_RETRIES=2", "POETRY_KEYRING_ENABLED=false",
			     "PDM_CHECK_UPDATE=false", "PYTHONPATH="),
	.keep = STRINGS("*.egg-info", "_version.py", "version.py", "__version__.py"),
	.discard = STRINGS(".cache/pip", ".cache/uv", ".cache/pdm", ".cache/pipenv", ".cache/pypoetry/cache",
			   ".cache/pypoetry/artifacts"),
	.hosts = STRINGS("pypi.org", "files.pythonhosted.org"),
	.prepare_setup = python_prepare_setup,
};
