/* project/languages/python_affected.c: narrows pytest, unittest and Django's runner to the affected tests. */
#include "project/languages/local.h"
#include "project/languages/python_imports.h"
#include "util/path.h"
#include "util/text.h"

#define SETTINGS_FILES                                                                                       \
	STRINGS("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg")
#define MODULE "([A-Za-z_][\\w.]*)"

/* The command, which comes first among the options, or the setting `addopts` turns pytest-cov on. */
static const char asks_for_coverage[] =
	"(?:\\A|^addopts\\b(?:.*\\n(?=[ \\t]))*|\"addopts\":)[^#\\n]*--cov\\b";

enum runner {
	RUNNER_UNKNOWN,
	RUNNER_PYTEST,
	RUNNER_UNITTEST,
	RUNNER_DJANGO,
};

static enum runner runner_of(const struct shell_step *step)
{
	char **word = step->words.items + shell_step_program(step);

	if (streq(path_name(*word), "pytest"))
		return RUNNER_PYTEST;
	if (!regex_test(span_of(path_name(*word)), "\\Apython[\\d.]*\\z") || !word[1])
		return RUNNER_UNKNOWN;
	if (streq(word[1], "manage.py") && streq(word[2], "test"))
		return RUNNER_DJANGO;
	if (!streq(word[1], "-m"))
		return RUNNER_UNKNOWN;
	return streq(word[2], "pytest")	    ? RUNNER_PYTEST
	       : streq(word[2], "unittest") ? RUNNER_UNITTEST
					    : RUNNER_UNKNOWN;
}

/* Appends the step's words, and the settings that pytest could find from its folder. */
static void gather_options(struct buf *out, struct trace *trace, const struct shell_step *step)
{
	struct fileset *head = trace->query->head;

	strvec_join(out, &step->words, " ");
	for (AUTO_FREE char *folder = xstrdup(step->folder);; folder[path_folder(folder).len] = '\0') {
		const cJSON *own = document_at(local_document(head, folder, "pyproject.toml"),
					       STRINGS("tool", "pytest"));

		for (const char *const *name = SETTINGS_FILES; *name; name++)
			buf_printf(out, "\n%.*s", SPAN_ARGS(local_read(head, folder, *name)));
		buf_putc(out, '\n');
		if (own)
			json_print(out, own);
		if (!*folder)
			return;
	}
}

/* Other packages, pytest among them, load entry points unasked. */
static void read_entry_points(struct trace *trace)
{
	struct fileset *head = trace->query->head;
	const char *root = trace->query->project->root;
	const cJSON *manifest = local_document(head, root, "pyproject.toml");
	const cJSON *tables[] = {document_at(manifest, STRINGS("project", "entry-points")),
				 document_at(manifest, STRINGS("tool", "poetry", "plugins"))};

	for (size_t i = 0; i < COUNT(tables); i++) {
		AUTO_BUF text = {0};

		if (tables[i])
			json_print(&text, tables[i]);
		python_mention_modules(trace, trace->runner, buf_span(&text), ":\"" MODULE);
	}
	for (const char *const *name = STRINGS("setup.cfg", "setup.py"); *name; name++) {
		AUTO_FREE char *rest = regex_first(local_read(head, root, *name), "(?s)entry_points.*");

		python_mention_modules(trace, trace->runner, span_of(rest), "\\w *= *" MODULE);
	}
}

/* Whether a package is installed under a name that its folder does not have. */
static bool renames_packages(struct trace *trace)
{
	for (const char *const *name = STRINGS("pyproject.toml", "setup.cfg", "setup.py"); *name; name++)
		if (regex_test(
			    local_read(trace->query->head, trace->query->project->root, *name),
			    "package[-_]dir\\W+\\w[\\w.]*[\"' ]*[:=]|^\\[tool\\.hatch\\..*\\.(?:sources|force-include)\\]"))
			return true;
	return false;
}

static bool read_step(struct trace *trace, const struct shell_step *step)
{
	AUTO_BUF options = {0};

	/* Each of these options names other settings. */
	if (runner_of(step) == RUNNER_UNKNOWN || renames_packages(trace) ||
	    regex_test(span_of(trace->query->command), " (?:-c|--config-file|@)|PYTEST_"))
		return false;
	gather_options(&options, trace, step);
	python_mention_modules(trace, trace->runner, buf_span(&options), "(?<![\\w-])-p[\\s\"',]*" MODULE);
	read_entry_points(trace);
	if (runner_of(step) == RUNNER_DJANGO || strstr(buf_text(&options), "DJANGO_SETTINGS"))
		strvec_push(&trace->runner->mentions, ANY_SOURCE);
	return true;
}

/* Whether pytest may find tests in files that do not look like tests, such as sources and documents. */
static bool collects_elsewhere(struct trace *trace, struct span options)
{
	return regex_test(options,
			  "doctest|python_files|python_functions|--(?:markdown|nb|mypy|ruff|flake)") ||
	       fileset_any_matches(trace->query->head, "conftest\\.py", "pytest_collect_file");
}

/*
 * pytest is told what to leave out, so it keeps its own idea of what is a test, and runs no more than before.
 */
static enum reach narrow_pytest(struct trace *trace, struct shell_step *step)
{
	AUTO_BUF options = {0};
	AUTO_BUF ignored = {0};

	gather_options(&options, trace, step);
	if (!trace_reaches_tests(trace) && !collects_elsewhere(trace, buf_span(&options)))
		return REACH_NONE;
	/* A hook that returns False overrules --ignore. The files are then loaded, but need not be run. */
	bool overrules = fileset_any_matches(trace->query->head, "conftest\\.py", "pytest_ignore_collect");

	EACH(file, &trace->graph.files)
		if (file->is_test_case && !file->is_reached) {
			AUTO_FREE char *route = local_route(step->folder, file->path);

			buf_puts(&ignored, " --ignore");
			local_add_word(&ignored, route);
			if (overrules && starts_with(route, "./")) {
				buf_puts(&ignored, " --deselect");
				local_add_word(&ignored, route + strlen("./"));
			}
		}
	if (!ignored.len || trace->script.len)
		return REACH_ALL;
	buf_puts(&trace->script, "export PYTEST_ADDOPTS=\"$PYTEST_ADDOPTS\"");
	text_shell_word(&trace->script, buf_text(&ignored));
	buf_putc(&trace->script, '\n');
	if (regex_test(buf_span(&options), asks_for_coverage))
		strvec_push(&step->spellings, "--cov-fail-under=0");
	return REACH_SOME;
}

/* A test is named for the module that defines its class, which may be one that a reached test imports. */
static bool may_name_a_test(struct trace *trace, const struct graph_file *file)
{
	AUTO_CONTENT content = {0};

	if (!file->is_needed || !ends_with(file->path, ".py"))
		return false;
	if (file->defines_tests ||
	    (file->is_test && (file->is_reached || !streq(path_name(file->path), "__init__.py"))))
		return true;
	fileset_copy(&content, trace->query->head, file->path);
	return span_has(buf_span(&content.bytes), span_of("TestCase"));
}

/*
 * A test's full name starts with that of its module, less the folders above the one where discovery starts.
 */
static enum reach narrow_unittest(struct trace *trace, struct shell_step *step)
{
	size_t before = step->spellings.len;

	EACH(word, &step->words)
		if (starts_with(*word, "-k"))
			return REACH_ALL;
	EACH(file, &trace->graph.files) {
		if (!may_name_a_test(trace, file))
			continue;
		AUTO_FREE char *module = regex_first(
			span_of(file->path), "(?:\\A|/)(\\w+)(?:/__init__)?\\.py\\z(?<!\\A__init__\\.py)");

		if (!module)
			return REACH_ALL;
		strvec_pushf(&step->spellings, "-k '%s.*' -k '*.%s.*'", module, module);
	}
	return step->spellings.len > before ? REACH_SOME : REACH_NONE;
}

static enum reach narrow_step(struct trace *trace, struct shell_step *step)
{
	return runner_of(step) == RUNNER_PYTEST ? narrow_pytest(trace, step) : narrow_unittest(trace, step);
}

const struct test_selector python_selector = {
	.traced = ".py",
	.read = ".cfg .conf .ini .json .pyx .toml .yaml .yml",
	.untraced = "(?:\\A|/)(?:conftest|setup|noxfile|manage|\\w*_build|build_\\w*)\\.py\\z",
	.settings = "(?:\\A|/)(?:(?:site|user)customize\\.py\\z|(?:migrations|alembic)/)",
	.name_file = python_name_file,
	.read_file = python_read_file,
	.read_step = read_step,
	.narrow_step = narrow_step,
};
