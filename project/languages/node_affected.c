/*
 * project/languages/node_affected.c: narrows Vitest, Jest, Mocha, `node --test` and tsc to what a change
 * reaches.
 */
#include "project/file_kind.h"
#include "project/language.h"
#include "project/languages/local.h"
#include "project/languages/node_imports.h"
#include "project/languages/node_packages.h"
#include "project/languages/node_suite.h"
#include "util/embed.h"
#include "util/path.h"
#include "util/text.h"

#define TYPE_CHECKER "/tmp/.assay-check-types.cjs"
#define GLOB_CHARACTERS "*?[]{}()!+@\\"

EMBED(type_checker_source, "project/languages/node_types.cjs")

/* A step that calls a known program. */
struct call {
	struct shell_step *step;
	size_t program;		/* its place among the step's words */
	struct strvec operands; /* the words that are neither options nor their values */
};

/* Options are patterns for the whole word, without any "=value". One that is not listed is not understood. */
struct program {
	const char *name;
	const char *flags, *options; /* those that stand alone, and those that take a value */
	enum reach (*narrow)(struct trace *trace, struct call *call);
};

static void call_release(struct call *call)
{
	strvec_release(&call->operands);
}

static bool is_source(const struct graph_file *file)
{
	return path_is_listed(file->path, NODE_SOURCES);
}

/* Whether a test that the graph leaves out might be reached after all. */
static bool rests_on_guesses(const struct trace *trace)
{
	EACH(file, &trace->graph.files)
		if (file->is_guessed && file->is_tested && !file->is_reached)
			return true;
	return trace->runner->is_guessed;
}

/*
 * Makes the script fill a shell array with those of the paths that the tree has, and returns its expansion.
 */
static char *list_in_script(struct trace *trace, const char *name, const struct strvec *paths)
{
	buf_printf(&trace->script, "%s=(); for assay_path in", name);
	EACH(path, paths)
		local_add_word(&trace->script, *path);
	buf_printf(&trace->script, "; do [ ! -e \"$assay_path\" ] || %s+=(\"$PWD/$assay_path\"); done\n",
		   name);
	return xformat("\"${%s[@]}\"", name);
}

/* Each step has an array of its own, since the script sets them all before the first step runs. */
static char *list_for_step(struct trace *trace, const struct strvec *paths)
{
	AUTO_FREE char *name =
		++trace->lists > 1 ? xformat("affected%zu", trace->lists) : xstrdup("affected");

	return list_in_script(trace, name, paths);
}

/* The runners pick the tests out of these files, so a test is found whatever it is called. */
static char *list_reached(struct trace *trace, const struct call *call)
{
	AUTO_STRVEC paths = {0};

	EACH(file, &trace->graph.files) {
		AUTO_FREE char *route = file->is_reached && is_source(file)
						? local_route(call->step->folder, file->path)
						: NULL;
		bool is_wanted = route && !call->operands.len;

		EACH(filter, &call->operands)
			is_wanted |= route && strcasestr(route, *filter);
		if (is_wanted)
			strvec_push(&paths, file->path);
	}
	return paths.len ? list_for_step(trace, &paths) : NULL;
}

/* Removes the words that are among `words`, and those that ask for coverage, whose thresholds would fail. */
static void drop_words(struct call *call, const struct strvec *words)
{
	struct shell_step *step = call->step;
	AUTO_STRVEC kept = {0};

	for (size_t i = 0; i < step->words.len; i++)
		if (i <= call->program ||
		    (!strvec_has(words, step->words.items[i]) &&
		     !regex_test(span_of(step->words.items[i]),
				 "\\A--(?:no-coverage|coverage|passWithNoTests|run)\\b(?!-)")))
			strvec_push(&kept, step->spellings.items[i]);
	strvec_release(&step->spellings);
	step->spellings = TAKE(kept);
}

/* Any other operand could be a command of the runner's, or the value of an option. */
static bool names_path(const struct trace *trace, const struct shell_step *step, const char *operand)
{
	AUTO_FREE char *path = local_join(step->folder, operand);

	EACH(file, &trace->graph.files)
		if (path_is_within(file->path, path))
			return true;
	return false;
}

/*
 * `vitest related` transforms every test and all that it imports, which can take longer than the tests that
 * it selects. So it is asked only where the graph has had to guess.
 */
static enum reach narrow_vitest(struct trace *trace, struct call *call)
{
	struct strvec *spellings = &call->step->spellings;
	AUTO_STRVEC dropped = TAKE(call->operands);
	bool guessed = rests_on_guesses(trace);

	EACH(operand, &dropped)
		if (operand > dropped.items || !streq(*operand, "run"))
			strvec_push(&call->operands, *operand);
	EACH(filter, &call->operands)
		if (guessed || !names_path(trace, call->step, *filter))
			return REACH_ALL;
	AUTO_FREE char *list = list_reached(trace, call);

	if (!list)
		return REACH_NONE;
	drop_words(call, &dropped);
	replace(&spellings->items[call->program],
		xformat("%s %s", spellings->items[call->program], guessed ? "related --run" : "run"));
	strvec_push_all(spellings, STRINGS("--coverage.enabled=false", "--passWithNoTests=true", list));
	return REACH_SOME;
}

static enum reach narrow_jest(struct trace *trace, struct call *call)
{
	if (call->operands.len)
		return REACH_ALL;
	AUTO_FREE char *list = list_reached(trace, call);

	if (!list)
		return REACH_NONE;
	drop_words(call, &call->operands);
	strvec_push_all(&call->step->spellings,
			STRINGS("--coverage=false", "--passWithNoTests", "--findRelatedTests", list));
	return REACH_SOME;
}

/* Mocha loads all its files into one process, so a hook outside any describe() acts on every test. */
static bool has_root_hooks(struct trace *trace, const struct graph_file *file)
{
	return !file->is_test_case ||
	       graph_test(
		       &trace->graph, fileset_read(trace->query->head, file->path),
		       "^(?:(?:before|after)(?:Each)?|setup|teardown)\\(|\\bglobal(?:This)?\\.\\w+ *=[^=]");
}

static enum reach narrow_mocha(struct trace *trace, struct call *call)
{
	size_t before = call->step->spellings.len;

	if (rests_on_guesses(trace))
		return REACH_ALL;
	if (!trace_reaches_tests(trace))
		return REACH_NONE;
	EACH(file, &trace->graph.files) {
		if (!file->is_test)
			continue;
		AUTO_FREE char *route = local_route(call->step->folder, file->path);
		AUTO_BUF option = {0};
		bool is_shared = has_root_hooks(trace, file);

		if (is_shared && file->is_reached)
			return REACH_ALL;
		if (is_shared || file->is_reached || strpbrk(route, GLOB_CHARACTERS))
			continue;
		/*
		 * Mocha matches a path as its specification spells it, which is with or without a leading
		 * dot.
		 */
		AUTO_FREE char *glob =
			xformat("{./,}%s", route + (starts_with(route, "./") ? strlen("./") : 0));

		buf_puts(&option, "--ignore");
		local_add_word(&option, glob);
		strvec_adopt(&call->step->spellings, buf_take(&option));
	}
	return call->step->spellings.len > before ? REACH_SOME : REACH_ALL;
}

/* Node runs whatever file it is given, so only those that the whole suite runs may be named. */
static bool node_would_run(struct trace *trace, const struct call *call, const char *path)
{
	EACH(operand, &call->operands) {
		AUTO_FREE char *own = local_join(call->step->folder, *operand);
		AUTO_FREE char *glob = xformat("/%s", own);

		if (path_matches(path, glob))
			return true;
	}
	return !call->operands.len && folder_holds(call->step->folder, path) &&
	       graph_test(&trace->graph, span_of(path + strlen(call->step->folder)),
			  "(?:\\A|/)(?:" NODE_BUILTIN_FILES ")\\z");
}

static enum reach narrow_node(struct trace *trace, struct call *call)
{
	AUTO_STRVEC paths = {0};

	if (rests_on_guesses(trace) || !strvec_has(&call->step->words, "--test"))
		return REACH_ALL;
	/* What a folder or ** means depends on the release of Node, and on whether the shell expands it. */
	EACH(operand, &call->operands)
		if (!path_is_listed(*operand, NODE_SOURCES) || strstr(*operand, "**") ||
		    strpbrk(*operand, "{(\\"))
			return REACH_ALL;
	EACH(file, &trace->graph.files) {
		if (!file->is_reached || !is_source(file))
			continue;
		bool runs = node_would_run(trace, call, file->path);

		if (runs ? strpbrk(file->path, GLOB_CHARACTERS) != NULL
			 : file->is_test_case && !call->operands.len)
			return REACH_ALL;
		if (runs)
			strvec_push(&paths, file->path);
	}
	if (!paths.len)
		return REACH_NONE;
	drop_words(call, &call->operands);
	strvec_adopt(&call->step->spellings, list_for_step(trace, &paths));
	return REACH_SOME;
}

/* If tsc writes files, the tests may load those in place of the sources. */
static bool only_checks(struct trace *trace, const struct shell_step *step)
{
	const char *project = "tsconfig.json";

	EACH(word, &step->words)
		if (streq(*word, "-p") || streq(*word, "--project"))
			project = word[1];
	return strvec_has(&step->words, "--noEmit") ||
	       regex_test(local_read(trace->query->head, step->folder, project),
			  "^[^/\\n]*\"noEmit\": *true");
}

static enum reach narrow_tsc(struct trace *trace, struct call *call)
{
	struct strvec *spellings = &call->step->spellings;
	AUTO_STRVEC changed = {0};

	if (call->operands.len || !only_checks(trace, call->step))
		return REACH_ALL;
	EACH(file, &trace->graph.files)
		if (file->is_changed && is_source(file))
			strvec_push(&changed, file->path);
	if (!changed.len)
		return REACH_NONE;
	/* A launcher cannot call a function of the shell. */
	if (call->program)
		return REACH_SOME;
	AUTO_FREE char *list = list_in_script(trace, "assay_changed", &changed);

	buf_puts(&trace->script, "printf %s");
	local_add_word(&trace->script, type_checker_source().data);
	buf_printf(&trace->script,
		   " >" TYPE_CHECKER "\ncheck_types() { node " TYPE_CHECKER " %s -- \"$@\"; }\n", list);
	replace(spellings->items, xformat("check_types %s", spellings->items[0]));
	return REACH_SOME;
}

static const struct program programs[] = {
	{"vitest",
	 "--(?:run|globals|dom|silent|no-[\\w-]+|coverage[\\w.]*|passWithNoTests|typecheck|allowOnly|isolate|logHeapUsage|watch)",
	 "-[ct]|--(?:config|project|reporter|environment|pool|mode|dir|exclude|testTimeout|hookTimeout|retry|bail|m(?:ax|in)Workers)",
	 narrow_vitest},
	{"jest",
	 "-i|--(?:verbose|ci|silent|runInBand|coverage|no-[\\w-]+|colors?|passWithNoTests|forceExit|detectOpenHandles|bail|"
	 "logHeapUsage|watchAll)",
	 "-[cw]|--(?:config|env|maxWorkers|testTimeout|testEnvironment)", narrow_jest},
	{"mocha",
	 "-[bc]|--(?:recursive|exit|bail|check-leaks|colors?|no-[\\w-]+|forbid-\\w+|full-trace|inline-diffs|trace-\\w+)",
	 "-[Rrtsu]|--(?:reporter|require|timeout|slow|ui|extension|file|retries|ignore|exclude|spec)",
	 narrow_mocha},
	{"node",
	 "--(?:test|test-force-exit|no-warnings|enable-source-maps|expose-gc|experimental-(?:strip-types|vm-modules))",
	 "-r|--(?:require|import|test-(?:reporter|reporter-destination|concurrency|timeout))", narrow_node},
	{"tsc", "--(?:noEmit|skipLibCheck|pretty|strict)", "-p|--project", narrow_tsc},
};

static bool is_among(struct span word, const char *alternatives)
{
	AUTO_FREE char *pattern = xformat("\\A(?:%s)(?:=|\\z)", alternatives);

	return regex_test(word, pattern);
}

/* Fills in the operands. NULL if the program or one of its options is not known. */
static const struct program *read_call(struct strvec *operands, const struct shell_step *step)
{
	char **word = step->words.items + shell_step_program(step);
	const struct program *program = programs;

	while (!streq(program->name, path_name(*word)))
		if (++program == programs + COUNT(programs))
			return NULL;
	for (word++; *word; word++)
		if (**word != '-')
			strvec_push(operands, *word);
		else if (is_among(span_of(*word), program->options) && (strchr(*word, '=') || word[1]))
			word += !strchr(*word, '=');
		else if (!is_among(span_of(*word), program->flags))
			return NULL;
	return program;
}

static void read_manifest_settings(struct trace *trace, const char *folder)
{
	const cJSON *manifest = local_document(trace->query->head, folder, NODE_MANIFEST);
	AUTO_BUF text = {0};

	for (const char *const *key = STRINGS("jest", "mocha", "babel"); *key; key++)
		if (json_get(manifest, *key))
			json_print(&text, json_get(manifest, *key));
	node_read_settings(trace, trace->runner, folder, buf_span(&text));
}

/* The values of options and of variables may name files that the runner loads first, and settings. */
static bool read_step(struct trace *trace, const struct shell_step *step)
{
	AUTO_STRVEC operands = {0};

	if (!read_call(&operands, step))
		return false;
	EACH(word, &step->words) {
		AUTO_FREE char *value = regex_first(span_of(*word), "[^= ]*\\z");
		bool names_settings = regex_test(span_of(word > step->words.items ? word[-1] : ""),
						 "\\A(?:-c|--config)\\z") ||
				      starts_with(*word, "--config=");

		if (!value || strvec_has(&operands, *word))
			continue;
		if (names_settings && !regex_test(span_of(value), NODE_RUNNER_SETTINGS))
			return false;
		node_mention_setting(trace->runner, step->folder, value);
	}
	read_manifest_settings(trace, step->folder);
	return true;
}

static enum reach narrow_step(struct trace *trace, struct shell_step *step)
{
	AUTO(call_release) struct call call = {step, shell_step_program(step)};

	return read_call(&call.operands, step)->narrow(trace, &call);
}

const struct test_selector node_selector = {
	.traced = NODE_SOURCES,
	.read = "jest.config.json vitest.workspace.json .mocharc.json .mocharc.jsonc .mocharc.yml .mocharc.yaml .babelrc",
	.untraced = "\\.(?:config|d)\\.\\w+\\z|(?:\\A|/)(?:\\.|(?:_*fixtures?_*|node_modules|vendor)/)",
	.settings = NODE_RUNNER_SETTINGS
	"|(?:\\A|/)(?:__mocks__/|migrations/|(?:setupTests|jsx(?:-dev)?-runtime)\\.\\w+\\z)",
	.name_file = node_name_file,
	.read_file = node_read_file,
	.read_step = read_step,
	.narrow_step = narrow_step,
};
