/* project/languages/rust_affected.c: narrows `cargo test --workspace` to the crates that a change reaches. */
#include "project/affected_selector.h"
#include "project/languages/local.h"
#include "project/languages/rust_crates.h"
#include "util/path.h"

#define MANIFEST "Cargo.toml"

static const char loads_anything[] =
	"\\bCommand::new\\b|\\b(?:cargo_bin\\w*|escargot|trybuild|trycmd|xshell|duct)\\b|"
	"(?:#\\[.*\\bpath *=|\\binclude!).*\\.\\./";
static const char lists_folders[] = "\\b(?:read_dir|WalkDir|glob|include_dir|read_to_string|File::open)\\b";

static bool is_manifest(const struct graph_file *file)
{
	return streq(path_name(file->path), MANIFEST);
}

/* The name of the crate that holds the file, or NULL. */
static const char *crate_of(struct trace *trace, const struct graph_file *file)
{
	AUTO_FREE char *folder = fileset_nearest(trace->query->head, file->path, MANIFEST);

	return folder ? document_text(local_document(trace->query->head, folder, MANIFEST),
				      STRINGS("package", "name"))
		      : NULL;
}

static const cJSON *workspace_manifest(struct trace *trace)
{
	return local_document(trace->query->head, trace->query->project->workspace, MANIFEST);
}

/* What the workspace declares for a dependency that a member inherits; otherwise the dependency itself. */
static const cJSON *inherited(struct trace *trace, const cJSON *dependency)
{
	const cJSON *shared = document_at(workspace_manifest(trace),
					  STRINGS("workspace", "dependencies", dependency->string));

	return shared && json_is_true(dependency, "workspace") ? shared : dependency;
}

/* Each file of a crate stands for all of it. */
static void name_file(struct trace *trace, struct graph_file *file)
{
	const char *crate = ends_with(file->path, ".rs") || is_manifest(file) ? crate_of(trace, file) : NULL;

	if (crate)
		strvec_pushf(&file->names, "crate:%s", crate);
	else if (file->is_changed && ends_with(file->path, ".rs"))
		strvec_push(&trace->runner->mentions, "extension:rs");
}

static void read_manifest(struct trace *trace, struct graph_file *file)
{
	const cJSON *manifest = fileset_document(trace->query->head, file->path);
	AUTO(array_release) struct rust_dependencies dependencies = {0};
	AUTO_BUF text = {0};

	if (!json_get(manifest, "package"))
		return;
	rust_dependencies(&dependencies, manifest);
	EACH(dependency, &dependencies) {
		const char *renamed = json_text(inherited(trace, *dependency), "package");

		strvec_pushf(&file->mentions, "crate:%s", renamed ? renamed : (*dependency)->string);
	}
	/* A target may take its source from another crate's folder. */
	for (const char *const *key = STRINGS("lib", "bin", "test", "example", "bench"); *key; key++)
		if (json_get(manifest, *key))
			json_print(&text, json_get(manifest, *key));
	if (strstr(buf_text(&text), "../"))
		strvec_push(&file->mentions, "extension:rs");
}

static void read_file(struct trace *trace, struct graph_file *file, struct span text)
{
	const char *crate = crate_of(trace, file);
	bool may_list = graph_test(&trace->graph, text, lists_folders);
	AUTO_STRVEC strings = {0};

	if (crate)
		strvec_pushf(&file->mentions, "crate:%s", crate);
	if (is_manifest(file)) {
		read_manifest(trace, file);
		return;
	}
	graph_find(&strings, &trace->graph, file, text, QUOTED_NAME);
	EACH(string, &strings)
		graph_mention_path(file, span_of(*string), may_list);
	if (graph_test(&trace->graph, text, loads_anything))
		strvec_push(&file->mentions, ANY_SOURCE);
}

/* A patch lets crates from a registry depend on local ones, and the tree does not show which do. */
static bool read_step(struct trace *trace, const struct shell_step *step)
{
	char **word = step->words.items + shell_step_program(step);

	if (!streq(word[0], "cargo") || !streq(word[1], "test") ||
	    json_get(workspace_manifest(trace), "patch"))
		return false;
	for (word += 2; *word; word++)
		if (!regex_test(
			    span_of(*word),
			    "\\A(?:-[qv]|--(?:workspace|no-fail-fast|offline|locked|frozen|release|quiet|verbose|all-targets))\\z"))
			return false;
	return true;
}

/* Appends the features that a crate turns on in others, each as "crate/feature". */
static void add_features(struct strvec *out, struct trace *trace, const struct graph_file *file)
{
	const cJSON *manifest = fileset_document(trace->query->head, file->path), *feature;
	AUTO(array_release) struct rust_dependencies dependencies = {0};
	AUTO_STRVEC passed_on = {0};

	rust_dependencies(&dependencies, manifest);
	EACH(dependency, &dependencies) {
		AUTO_STRVEC names = {0};

		json_get_strings(&names, *dependency, "features");
		json_get_strings(&names, inherited(trace, *dependency), "features");
		EACH(name, &names)
			strvec_pushf(out, "%s/%s", (*dependency)->string, *name);
	}
	cJSON_ArrayForEach(feature, json_get(manifest, "features"))
		document_strings(&passed_on, feature);
	EACH(name, &passed_on)
		if (strchr(*name, '/'))
			strvec_push(out, *name);
}

/*
 * Cargo builds each crate with the features that any member asks for, so leaving one out could change others.
 */
static bool decides_features(struct trace *trace, const struct graph_file *file, const struct strvec *kept)
{
	AUTO_STRVEC own = {0};

	add_features(&own, trace, file);
	EACH(feature, &own)
		if (!strvec_has(kept, *feature))
			return true;
	return false;
}

static enum reach narrow_step(struct trace *trace, struct shell_step *step)
{
	size_t before = step->spellings.len;
	AUTO_STRVEC features = {0};
	bool reaches_code = false;

	EACH(file, &trace->graph.files) {
		reaches_code |= file->is_reached && ends_with(file->path, ".rs");
		if (file->is_reached && is_manifest(file) && crate_of(trace, file))
			add_features(&features, trace, file);
	}
	if (!reaches_code)
		return REACH_NONE;
	EACH(file, &trace->graph.files) {
		const char *crate = is_manifest(file) && !file->is_reached ? crate_of(trace, file) : NULL;
		AUTO_BUF option = {0};

		if (!crate || decides_features(trace, file, &features))
			continue;
		buf_puts(&option, "--exclude");
		local_add_word(&option, crate);
		strvec_adopt(&step->spellings, buf_take(&option));
	}
	return step->spellings.len > before && strvec_has(&step->words, "--workspace") ? REACH_SOME
										       : REACH_ALL;
}

const struct test_selector rust_selector = {
	.traced = ".rs",
	.read = MANIFEST,
	.untraced = "(?:\\A|/)(?:fixtures?|testdata|vendor)/",
	.is_compiled = true,
	.name_file = name_file,
	.read_file = read_file,
	.read_step = read_step,
	.narrow_step = narrow_step,
};
