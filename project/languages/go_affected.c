/*
 * project/languages/go_affected.c: narrows `go test` to the packages that a change reaches. Every file counts
 * whatever its build constraints, so the graph holds for any tags.
 */
#include "project/affected_selector.h"
#include "project/languages/go_modules.h"
#include "project/languages/local.h"
#include "util/path.h"

/* A test that starts a program may build any package. Product code does so only if it runs the go command. */
static const char starts_programs[] = "\"os/exec\"|/testscript\"|\\bos\\.StartProcess\\(|/icmd\"|/gexec\"";
static const char runs_go[] = "[\"`](?:go|make)[\"` ]";
static const char reads_packages[] =
	"\"(?:go/(?:build|importer|parser)|plugin|golang\\.org/x/tools/go/\\S+)\"";
static const char lists_folders[] = "\\b(?:ReadDir|Readdir\\w*|Glob|Walk|WalkDir|DirFS|Dir|ReadFile|Open)\\(";

static bool is_go(const struct graph_file *file)
{
	return ends_with(file->path, ".go");
}

static bool is_go_test(const struct graph_file *file)
{
	return ends_with(file->path, "_test.go");
}

static void name_file(struct trace *trace, struct graph_file *file)
{
	AUTO_FREE char *package =
		is_go(file) && !is_go_test(file) ? go_package_of(trace->query->head, file->path) : NULL;

	if (package)
		strvec_pushf(&file->names, "package:%s", package);
	/* The tests of one folder make one program. */
	if (is_go(file))
		strvec_pushf(&file->names, "tests:%.*s", SPAN_ARGS(path_folder(file->path)));
}

static void read_file(struct trace *trace, struct graph_file *file, struct span text)
{
	struct graph *graph = &trace->graph;
	bool may_list = graph_test(graph, text, lists_folders);
	AUTO_STRVEC strings = {0};
	AUTO_STRVEC embedded = {0};

	if (is_go_test(file))
		strvec_pushf(&file->mentions, "tests:%.*s", SPAN_ARGS(path_folder(file->path)));
	graph_find(&strings, graph, file, text, QUOTED_NAME);
	EACH(string, &strings) {
		AUTO_FREE char *package = xformat("package:%s", *string);

		if (graph_has_name(graph, package))
			strvec_adopt(&file->mentions, TAKE(package));
		else
			graph_mention_path(file, span_of(*string), may_list);
	}
	graph_find(&embedded, graph, file, text,
		   "(?:^[ \\t]*//go:embed|\\G(?!\\A))[ \\t\"`]++(?:all:)?([^\\s\"`]+)");
	EACH(pattern, &embedded) {
		graph_mention_path(file, span_of(*pattern), true);
		if (strchr("*?[", **pattern) && !strchr(*pattern, '.'))
			strvec_push_all(&file->mentions, STRINGS(ANY_SOURCE, "extension:md"));
	}
	if (graph_test(graph, text, reads_packages) ||
	    (graph_test(graph, text, starts_programs) &&
	     (file->is_test || strstr(file->path, "test") || graph_test(graph, text, runs_go))))
		strvec_push(&file->mentions, ANY_SOURCE);
}

/* The place of the step's one pattern of packages, which must be ./...; or 0. */
static size_t pattern_place(const struct shell_step *step)
{
	size_t place = 0;

	for (size_t i = shell_step_program(step) + 2; i < step->words.len; i++) {
		struct span word = span_of(step->words.items[i]);

		if (span_is(word, "./...") && !place)
			place = i;
		else if (
			regex_test(
				word,
				"\\A--?(?:count|cpu|p|parallel|run|skip|timeout|covermode|coverprofile|vet)\\z"))
			i++;
		else if (!span_starts(word, "-") ||
			 regex_test(word, "\\A--?(?:C|args|tags|mod|modfile|overlay)\\b"))
			return 0;
	}
	return place;
}

static bool read_step(struct trace *trace, const struct shell_step *step)
{
	char **word = step->words.items;

	(void)trace;
	/* A variable could make `go test` see other packages than `go list` does. */
	return streq(word[0], "go") &&
	       (streq(word[1], "vet") || (streq(word[1], "test") && pattern_place(step)));
}

/*
 * `go list` drops the packages that ./... would not match: those that a tree lacks, or whose files are all
 * excluded.
 */
static enum reach narrow_step(struct trace *trace, struct shell_step *step)
{
	AUTO_STRVEC packages = {0};
	AUTO_BUF list = {0};

	EACH(file, &trace->graph.files) {
		if (!file->is_reached || !is_go(file))
			continue;
		AUTO_FREE char *package = go_package_of(trace->query->head, file->path);

		if (!package)
			return REACH_ALL;
		strvec_push_new(&packages, STRINGS(package));
	}
	if (!packages.len || streq(step->words.items[1], "vet"))
		return REACH_NONE;
	strvec_sort(&packages);
	EACH(package, &packages) {
		buf_puts(&list, " -e");
		local_add_word(&list, *package);
	}
	replace(&step->spellings.items[pattern_place(step)],
		xformat("$(go list -e -find ./... | grep -Fx%s || echo ./...)", buf_text(&list)));
	return REACH_SOME;
}

const struct test_selector go_selector = {
	.traced = ".go",
	.untraced = "(?:\\A|/)(?:testdata/|vendor/|[_.])",
	.is_compiled = true,
	.name_file = name_file,
	.read_file = read_file,
	.read_step = read_step,
	.narrow_step = narrow_step,
};
