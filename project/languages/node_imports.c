/*
 * A module goes by its path from the top, as in "module:/src/a", and by each ending of that path, as in
 * "module:a", which is how aliases are guessed. An import that fits no file and no dependency may load
 * anything.
 */
#include "project/languages/node_imports.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "project/languages/local.h"
#include "project/languages/node_packages.h"
#include "util/path.h"

#define EXTENSIONS NODE_SOURCES " .json"

#define CONSTANT_LIMIT 20 /* each costs a search of the whole file */

/* What stands for a version where a package imports itself by its name. */
#define OWN_PACKAGE "workspace:."

/* A pattern that starts with this finds nothing in a comment that starts its line. */
#define OUTSIDE_COMMENTS "^[ \\t]*+(?://(?!/ *<reference).*+|/\\*(?:[^*]++|\\*(?!/))*+)(*SKIP)(*FAIL)|"
#define LOADER                                                                                               \
	"(?:(?<![.\\w$])(?:require(?:\\.resolve)?|import)|\\.(?:(?:require|import)(?:Actual|Mock)))\\s*+(?:<.*?>)?"
#define LITERAL "(?:\"[^\"\\n]*+\"|'[^'\\n]*+'|`[^`$]*+`)"

/* Nothing but the end of the statement follows `from "a"`, unless those words stand in a sentence. */
static const char imported[] = OUTSIDE_COMMENTS
	"(?<![.\\w$\"'-])(?:from|import)\\s*+[\"']([^\\s\"']++)[\"'](?=[ \\t]*+(?:[;<]|$|/[/*]|with\\b|assert\\b))|"
	"(?:" LOADER "|\\b(?:vi|jest)\\.\\w*[mM]ock\\w*)\\(\\s*+[\"'`]([^\\s\"'`]++)[\"'`]";
static const char imported_variable[] = OUTSIDE_COMMENTS LOADER "\\(\\s*+(\\w++)\\s*+[,)]";
static const char quoted[] = OUTSIDE_COMMENTS QUOTED_NAME;
static const char loads_anything[] = OUTSIDE_COMMENTS LOADER
	"\\((?!\\s*+(?:" LITERAL "|\\w++)\\s*+[,)])|\\brequire\\.(?:context|main\\.require)\\b|"
	"\\bmodule\\.require\\b|\\bimport\\.meta\\.glob|\\b(?:Bun\\.spawn|Deno\\.Command)|\\bnew Worker\\(|"
	"\\bcreateRequire\\((?<!\\brequire = createRequire\\()|(?:=>?|[(,])\\s*require\\s*[),;]";
static const char lists_folders[] =
	"\\b__dirname\\b|\\bimport\\.meta\\.(?:url|dirname)|\\bcwd\\(|[\"'](?:node:)?(?:fs|fs/promises|fs-extra|[\\w-]*glob\\w*)[\"']";

static const char launchers[] =
	"child_process cluster worker_threads vm execa cross-spawn shelljs tinyexec nano-spawn zx jiti ts-morph piscina "
	"tinypool require-all require-dir require-directory";

/* A bundler loads the source that it is given, which may be any if the file that calls it spells none out. */
static const char imports_bundler[] = "[\"'](?:esbuild|rollup|webpack|vite|rolldown|wrangler|miniflare)[\"']";

/* Settings also list files to match or to leave out, which they do not load. */
static const char setting_word[] =
	"\\b(?:\\w*(?:[eE]xclude|[iI]nclude|Ignore)\\w*|collectCoverageFrom|testMatch|roots|modulePaths)[\"']?\\s*:\\s*"
	"(\\[(?:[^][]++|(?1))*+\\])(*SKIP)(*FAIL)|[\\w.<@/][\\w.>@/-]*+";

/* These give imports other targets, or add imports that the source does not have. */
static const char alters_imports[] =
	"(?i)\\b(?:alias|moduleNameMapper|resolver|resolveId|unplugin|nuxt|macros?|inject)\\b|auto-?import|\\btransform *\\(";

static const char built_in[] =
	"assert async_hooks buffer bun child_process cluster console constants crypto dgram diagnostics_channel dns domain "
	"events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl "
	"stream string_decoder timers tls tty url util v8 vm worker_threads zlib";

/* TypeScript imports a.ts as a.js, so an extension says nothing of which file is meant. */
static struct span without_extension(const char *path)
{
	struct span stem = span_of(path);

	if (path_is_listed(path, EXTENSIONS))
		stem.len -= strlen(kind_extension(path)) + 1;
	if (span_ends(stem, ".d"))
		stem.len -= strlen(".d");
	return stem;
}

static void add_names(struct graph_file *file, struct span path)
{
	strvec_pushf(&file->names, "module:/%.*s", SPAN_ARGS(path));
	for (struct span part; path.len; span_next(&path, '/', &part))
		strvec_pushf(&file->names, "module:%.*s", SPAN_ARGS(path));
}

void node_name_file(struct trace *trace, struct graph_file *file)
{
	(void)trace;
	add_names(file, without_extension(file->path));
	/* A folder stands for its index, or for what its manifest names. */
	if (starts_with(path_name(file->path), "index.") || streq(path_name(file->path), NODE_MANIFEST))
		add_names(file, path_folder(file->path));
}

static char *relative_name(const char *folder, const char *specifier)
{
	AUTO_FREE char *path = local_join(folder, specifier);

	return xformat("module:/%.*s", SPAN_ARGS(without_extension(path)));
}

/* Takes the name over. Returns whether any file has it. */
static bool mention(struct trace *trace, struct graph_file *file, char *name)
{
	strvec_adopt(&file->mentions, name);
	return graph_has_name(&trace->graph, name);
}

/* The version that the nearest manifest which knows of a package asks for, or NULL. */
static const char *declared_version(struct trace *trace, const char *path, const char *package)
{
	for (AUTO_FREE char *folder = xstrdup(path); *folder;) {
		folder[path_folder(folder).len] = '\0';
		const cJSON *manifest = local_document(trace->query->head, folder, NODE_MANIFEST);

		if (streq(json_text(manifest, "name"), package))
			return OWN_PACKAGE;
		for (const char *const *key = STRINGS("dependencies", "devDependencies",
						      "optionalDependencies", "peerDependencies");
		     *key; key++)
			if (json_text(json_get(manifest, *key), package))
				return json_text(json_get(manifest, *key), package);
	}
	return NULL;
}

/* Whether the package is one that the project takes from another folder of the tree. */
static bool is_local(struct trace *trace, const char *package, const char *version)
{
	EACH(folder, &trace->query->project->uses)
		if (streq(json_text(local_document(trace->query->head, *folder, NODE_MANIFEST), "name"),
			  package))
			return true;
	return graph_test(&trace->graph, span_of(version),
			  "\\A(?:workspace:|file:|link:|portal:|[./]|\\*\\z)");
}

/* The package of a/b is a, and that of @a/b/c is @a/b. */
static char *package_of(const char *specifier)
{
	size_t len = strcspn(specifier, "/");

	if (*specifier == '@' && specifier[len])
		len += 1 + strcspn(specifier + len + 1, "/");
	return span_dup((struct span){specifier, len});
}

/* An alias such as @/a/b, #a/b or a/b most likely leads to a path that ends as it does. */
static bool mention_alias(struct trace *trace, struct graph_file *file, const char *specifier)
{
	const char *slash = strchr(specifier, '/');
	bool found = mention(
		trace, file,
		xformat("module:%.*s", SPAN_ARGS(without_extension(specifier + strspn(specifier, "@#~$/")))));

	if (slash && !found)
		found = mention(trace, file, xformat("module:%.*s", SPAN_ARGS(without_extension(slash + 1))));
	file->is_guessed |= found;
	return found;
}

/* Returns whether the graph shows all that the import can load. */
static bool mention_bare(struct trace *trace, struct graph_file *file, const char *specifier)
{
	const char *name = specifier + (starts_with(specifier, "node:") ? strlen("node:") : 0);
	AUTO_FREE char *package = package_of(name);
	const char *version = declared_version(trace, file->path, package);
	bool is_settings = graph_test(&trace->graph, span_of(file->path), NODE_RUNNER_SETTINGS);

	if (path_is_listed(package, launchers) && !strchr(package, '/') && !is_settings)
		return false;
	if (strchr(specifier, ':'))
		return !starts_with(specifier, "virtual:");
	if (streq(version, OWN_PACKAGE))
		return mention_alias(trace, file,
				     streq(name, package) ? "src/index" : name + strlen(package) + 1);
	if (version)
		return !is_local(trace, package, version);
	if ((path_is_listed(package, built_in) && !strchr(package, '/')) || starts_with(package, "@jest/"))
		return true;
	return mention_alias(trace, file, specifier);
}

/* Returns whether the graph shows all that the import can load. */
static bool mention_relative(struct trace *trace, struct graph_file *file, const char *specifier)
{
	AUTO_FREE char *folder = span_dup(path_folder(file->path));
	AUTO_FREE char *target = local_join(folder, specifier);
	const char *entry = json_text(local_document(trace->query->head, target, NODE_MANIFEST), "main");

	return mention(trace, file, relative_name(folder, specifier)) &&
	       (!entry || mention(trace, file, relative_name(target, entry)));
}

void node_mention_setting(struct graph_file *file, const char *folder, const char *word)
{
	struct span path = span_of(word);

	span_eat(&path, "<rootDir>");
	if (!path.data[strspn(path.data, "./")] || span_ends(path, "/"))
		return;
	strvec_adopt(&file->mentions, relative_name(folder, path.data));
	/* The path may be put together from parts, or start in another folder. */
	if (path_is_listed(word, EXTENSIONS) && !starts_with(path_name(word), "index."))
		graph_mention_path(file, path, false);
}

void node_read_settings(struct trace *trace, struct graph_file *file, const char *folder, struct span text)
{
	AUTO_STRVEC words = {0};

	graph_find(&words, &trace->graph, file, text, setting_word);
	EACH(word, &words)
		if (strpbrk(*word, "./"))
			node_mention_setting(file, folder, *word);
	if (!path_is_aside(trace_path(trace, file)))
		trace->runner->is_guessed |= graph_test(&trace->graph, text, alters_imports);
}

/* Mentions the source at a path from the file's folder or the project's root, if there is one. */
static bool mention_exact_path(struct trace *trace, struct graph_file *file, const char *folder,
			       const char *path)
{
	bool found = false;

	for (const char *const *start = STRINGS(folder, trace->query->project->root); *start; start++)
		if (strchr(path, '/') && language_of(path) && local_has(trace->query->head, *start, path))
			found |= mention(trace, file, relative_name(*start, path));
	return found;
}

static void read_strings(struct trace *trace, struct graph_file *file, const char *folder, struct span text)
{
	bool bundles = graph_test(&trace->graph, text, imports_bundler), names_entry = false;
	bool may_list = bundles || graph_test(&trace->graph, text, lists_folders);
	AUTO_STRVEC strings = {0};

	graph_find(&strings, &trace->graph, file, text, quoted);
	EACH(string, &strings) {
		/* Libraries such as proxyquire load a module by a relative path too. */
		if (starts_with(*string, "./") || starts_with(*string, "../"))
			strvec_adopt(&file->mentions, relative_name(folder, *string));
		if (may_list && mention_exact_path(trace, file, folder, *string))
			names_entry = true;
		else if (may_list)
			graph_mention_path(file, span_of(*string), true);
	}
	if (bundles && !names_entry)
		strvec_push(&file->mentions, ANY_SOURCE);
}

/* Appends what the file imports through constants. False if it imports through any other variable. */
static bool add_constants(struct strvec *out, struct trace *trace, struct graph_file *file, struct span text)
{
	AUTO_STRVEC variables = {0};

	graph_find(&variables, &trace->graph, file, text, imported_variable);
	if (variables.len > CONSTANT_LIMIT)
		return false;
	EACH(name, &variables) {
		AUTO_FREE char *constant = xformat("\\bconst %.200s = [\"']([^\\s\"']+)[\"'];?$", *name);
		AUTO_FREE char *use = xformat("(?<![.\\w])%.200s\\b", *name);
		AUTO_STRVEC uses = {0};
		size_t before = out->len;

		/* Any third use of the name might declare another variable. */
		regex_all(out, text, constant);
		regex_all(&uses, text, use);
		if (out->len == before || uses.len != 2)
			return false;
	}
	return true;
}

void node_read_file(struct trace *trace, struct graph_file *file, struct span text)
{
	AUTO_FREE char *folder = span_dup(path_folder(file->path));
	AUTO_STRVEC specifiers = {0};
	bool is_traced = add_constants(&specifiers, trace, file, text);

	graph_find(&specifiers, &trace->graph, file, text, imported);
	EACH(specifier, &specifiers) {
		(*specifier)[strcspn(*specifier, "?")] = '\0';
		is_traced &= (**specifier == '.' ? mention_relative : mention_bare)(trace, file, *specifier);
	}
	if (graph_test(&trace->graph, span_of(file->path), NODE_RUNNER_SETTINGS))
		node_read_settings(trace, file, folder, text);
	else
		read_strings(trace, file, folder, text);
	/* A runner that checks types applies these declarations to files that do not import them. */
	if (file->is_changed && graph_test(&trace->graph, text, "^declare global\\b"))
		strvec_push(&trace->runner->mentions, ANY_SOURCE);
	if (!is_traced || graph_test(&trace->graph, text, loads_anything))
		strvec_push(&file->mentions, ANY_SOURCE);
}
