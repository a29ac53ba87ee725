#include "project/affected.h"

#include "project/affected_selector.h"
#include "project/file_kind.h"
#include "project/language.h"
#include "util/path.h"

#define FILE_LIMIT 30000
#define TEXT_LIMIT (200 * MIB)
#define SETTINGS_LIMIT (256 * KIB) /* a larger file that is no source holds data, which names no modules */
#define COMMAND_LIMIT (48 * KIB)   /* with its script, which must fit in one variable beside others */

/* The whole suite may have to run afterwards, so selecting this share of its files gains nothing. */
#define NEARLY_ALL_PERCENT 80

/* Prose that lies elsewhere, such as among sources or tests, is likely to be a template or a fixture. */
static const char documents[] =
	"(?i)\\A(?:(?:docs?|\\.github|\\.changeset)/\\S*|[^/\\s]*|(?:\\S*/)?readme[\\w.-]*)\\z";

void affected_release(struct affected *affected)
{
	free(affected->command);
	free(affected->script);
	*affected = (struct affected){0};
}

static void trace_release(struct trace *trace)
{
	graph_release(&trace->graph);
	buf_release(&trace->script);
}

static const char *from_root(const struct project *project, const char *path)
{
	return path_is_within(path, project->root) && *project->root ? path + strlen(project->root) + 1
								     : path;
}

const char *trace_path(const struct trace *trace, const struct graph_file *file)
{
	return from_root(trace->query->project, file->path);
}

bool trace_reaches_tests(const struct trace *trace)
{
	EACH(file, &trace->graph.files)
		if (file->is_test && file->is_reached)
			return true;
	return false;
}

static const struct test_selector *selector_of(const struct trace *trace)
{
	return trace->query->project->language->selector;
}

static bool is_traceable(struct trace *trace, const char *path)
{
	const struct project *project = trace->query->project;
	const char *own = from_root(project, path), *untraced = selector_of(trace)->untraced;

	if (path_is_prose(own))
		return !path_is_test(own) && graph_test(&trace->graph, span_of(own), documents);
	EACH(folder, &project->foreign)
		if (path_is_within(path, *folder) && !folder_holds(*folder, project->root))
			return false;
	return folder_holds(project->root, path) && path_is_listed(path, selector_of(trace)->traced) &&
	       fileset_has(trace->query->head, path) &&
	       !(untraced && graph_test(&trace->graph, span_of(own), untraced));
}

/* The folders above a project may hold settings for its runner. */
static bool is_in_scope(const struct project *project, const char *path)
{
	AUTO_FREE char *own_folder = span_dup(path_folder(path));

	if (folder_holds(own_folder, project->root))
		return true;
	EACH(folder, &project->uses)
		if (folder_holds(*folder, path))
			return true;
	return folder_holds(project->root, path);
}

static bool add_files(struct trace *trace)
{
	const struct affected_query *query = trace->query;
	struct graph *graph = &trace->graph;
	AUTO_STRVEC changed = {0};

	EACH(path, query->paths) {
		if (!is_traceable(trace, *path))
			return false;
		strvec_push(&changed, *path);
		*PUSH(&graph->files) = (struct graph_file){*path, .is_changed = true};
	}
	strvec_sort(&changed);
	EACH(path, &query->head->paths)
		if (is_in_scope(query->project, *path) && !strvec_sorted_has(&changed, *path))
			*PUSH(&graph->files) = (struct graph_file){*path};
	trace->runner = PUSH(&graph->files);
	trace->runner->path = "";
	return graph->files.len <= FILE_LIMIT;
}

/* Whether it could be a link to a folder of the product. A name in capitals, such as LICENSE, is a file's. */
static bool may_link_to_folder(const char *path)
{
	const char *name = path_name(path);

	if (strchr(name, '.') || isupper((unsigned char)*name))
		return false;
	AUTO_FREE char *folder = xformat("%s/", path);

	return !path_is_aside(folder);
}

/* A change to tests alone is nothing that a computed import or a program could load. */
static void name_any_source(struct trace *trace)
{
	bool only_tests = true;

	EACH(file, &trace->graph.files)
		only_tests &= file->is_test_case || !file->is_changed;
	EACH(file, &trace->graph.files)
		if (!only_tests && !file->is_test_case &&
		    path_is_listed(file->path, selector_of(trace)->traced))
			strvec_push(&file->names, ANY_SOURCE);
}

/* Finds out which sources are tests, and names each file. False if a link hides the sources behind it. */
static bool name_files(struct trace *trace)
{
	const struct language *language = trace->query->project->language;
	size_t bytes = 0;

	EACH(file, &trace->graph.files) {
		bool is_source = path_is_listed(file->path, language->selector->traced);
		AUTO_CONTENT content = {0};

		if (file == trace->runner)
			continue;
		if (is_source || may_link_to_folder(file->path)) {
			fileset_copy(&content, trace->query->head, file->path);
			bytes += content.bytes.len;
			if ((!content.exists && fileset_has(trace->query->head, file->path)) ||
			    bytes > TEXT_LIMIT)
				return false;
		}
		if (is_source) {
			bool by_path = path_is_test(trace_path(trace, file));

			file->defines_tests =
				graph_test(&trace->graph, buf_span(&content.bytes), language->defines_test);
			file->is_test = by_path || file->defines_tests;
			file->is_test_case = by_path && file->defines_tests;
		}
		/* A compiled program can read a source by its path, but cannot load it. */
		if (file->is_changed || !language->selector->is_compiled)
			graph_name_path(file);
		language->selector->name_file(trace, file);
	}
	name_any_source(trace);
	graph_index_names(&trace->graph);
	return true;
}

static void read_files(struct trace *trace)
{
	const struct test_selector *selector = selector_of(trace);

	EACH(file, &trace->graph.files) {
		AUTO_CONTENT content = {0};

		if (!path_is_listed(file->path, selector->traced) &&
		    !path_is_listed(file->path, selector->read))
			continue;
		fileset_copy(&content, trace->query->head, file->path);
		if (kind_of(file->path) == KIND_SOURCE || content.bytes.len <= SETTINGS_LIMIT)
			selector->read_file(trace, file, buf_span(&content.bytes));
		graph_drop_unknown(&trace->graph, file);
	}
}

static bool changes_folder(const struct shell_step *step)
{
	return streq(step->words.items[0], "cd");
}

static bool read_steps(struct trace *trace, const struct shell_steps *steps)
{
	EACH(step, steps)
		if (!changes_folder(step) && (!folder_holds(trace->query->project->root, step->folder) ||
					      !selector_of(trace)->read_step(trace, step)))
			return false;
	return true;
}

static bool reaches_settings(struct trace *trace)
{
	const char *settings = selector_of(trace)->settings;

	EACH(file, &trace->graph.files) {
		const char *path = trace_path(trace, file);

		if (file->is_reached && settings && !path_is_aside(path) &&
		    graph_test(&trace->graph, span_of(path), settings))
			return true;
	}
	return trace->runner->is_reached;
}

/*
 * Frameworks load some folders whole, as they do migrations and routes. So a source that no test is seen to
 * load is taken to be untested only if tests load others in its folder, or if it is no part of the product.
 */
static bool may_be_loaded_unseen(const struct trace *trace, const struct graph_file *source)
{
	if (source->is_tested || path_is_prose(source->path) || path_is_aside(trace_path(trace, source)))
		return false;
	EACH(file, &trace->graph.files)
		if (file->is_tested && path_is_listed(file->path, selector_of(trace)->traced) &&
		    !starts_with(path_name(file->path), "__init__.") &&
		    span_equal(path_folder(file->path), path_folder(source->path)))
			return false;
	return true;
}

static bool needs_whole_suite(struct trace *trace)
{
	size_t tests = 0, reached = 0;

	EACH(file, &trace->graph.files) {
		if (file->is_changed && !selector_of(trace)->is_compiled && may_be_loaded_unseen(trace, file))
			return true;
		if (folder_holds(trace->query->project->root, file->path)) {
			tests += file->defines_tests;
			reached += file->defines_tests && file->is_reached;
		}
	}
	if (reaches_settings(trace))
		return true;
	/* A helper that no test is seen to load must be loaded in some other way. */
	return reached ? reached * 100 >= tests * NEARLY_ALL_PERCENT : trace_reaches_tests(trace);
}

static enum reach narrow_steps(struct trace *trace, struct shell_steps *steps)
{
	enum reach reach = REACH_NONE;

	EACH(step, steps) {
		enum reach own =
			changes_folder(step) ? REACH_NONE : selector_of(trace)->narrow_step(trace, step);

		if (own == REACH_ALL)
			return REACH_ALL;
		if (own == REACH_SOME)
			reach = REACH_SOME;
	}
	return reach;
}

bool affected_is_compiled(const struct project *project)
{
	return project->language && project->language->selector && project->language->selector->is_compiled;
}

void affected_find(struct affected *out, const struct affected_query *query)
{
	const struct language *language = query->project->language;
	AUTO(trace_release) struct trace trace = {query};
	AUTO_SHELL_STEPS steps = {0};
	AUTO_BUF command = {0};

	*out = (struct affected){REACH_ALL};
	if (!language || !language->selector || !regex_test(span_of(query->command), language->runner_call) ||
	    !shell_steps_parse(&steps, query->command) || !add_files(&trace) || !name_files(&trace) ||
	    !read_steps(&trace, &steps))
		return;
	read_files(&trace);
	graph_trace(&trace.graph);
	if (needs_whole_suite(&trace))
		return;
	enum reach reach = narrow_steps(&trace, &steps);

	shell_steps_print(&command, &steps);
	if (reach == REACH_NONE)
		out->reach = REACH_NONE;
	else if (reach == REACH_SOME && command.len + trace.script.len <= COMMAND_LIMIT)
		*out = (struct affected){REACH_SOME, buf_take(&command), xstrdup(trace.script.data)};
}
