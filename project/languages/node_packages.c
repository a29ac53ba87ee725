#include "project/languages/node_packages.h"

#include "project/language.h"
#include "project/languages/local.h"
#include "util/path.h"

#define PNPM_WORKSPACE "pnpm-workspace.yaml"

static const char *const dependency_keys[] = {"dependencies", "devDependencies", "optionalDependencies",
					      "peerDependencies"};

/* The oldest Node that each major version of pnpm runs on. */
static const struct {
	long pnpm;
	const char *node;
} pnpm_needs[] = {{7, "14.6"}, {8, "16.14"}, {9, "18.12"}, {10, "18.12"}, {11, "22.13"}, {12, "18"}};

struct dependency {
	const char *name, *version;
};

struct dependencies {
	struct dependency *items;
	size_t len;
};

#define AUTO_DEPENDENCIES AUTO(array_release) struct dependencies

static void add_table(struct dependencies *out, const cJSON *table)
{
	const cJSON *each;

	cJSON_ArrayForEach(each, table)
		if (each->string && cJSON_IsString(each))
			*PUSH(out) = (struct dependency){each->string, each->valuestring};
}

/* The versions that a package forces on others count too, since they may be paths. */
static struct dependencies dependencies_of(struct fileset *files, const char *folder)
{
	const cJSON *package = local_document(files, folder, NODE_MANIFEST);
	struct dependencies all = {0};

	for (size_t i = 0; i < COUNT(dependency_keys); i++)
		add_table(&all, json_get(package, dependency_keys[i]));
	add_table(&all, json_get(package, "overrides"));
	add_table(&all, json_get(package, "resolutions"));
	add_table(&all, document_at(package, STRINGS("pnpm", "overrides")));
	add_table(&all, json_get(local_document(files, folder, PNPM_WORKSPACE), "overrides"));
	return all;
}

/* The path that a dependency's version names, or NULL. */
static const char *path_of(const struct dependency *dependency)
{
	struct span version = span_of(dependency->version);

	if (span_eat(&version, "file:") || span_eat(&version, "link:") || span_eat(&version, "portal:"))
		return version.data;
	span_eat(&version, "workspace:");
	return span_starts(version, ".") ? version.data : NULL;
}

static void add_globs(struct strvec *out, struct fileset *files)
{
	const cJSON *workspaces = json_get(fileset_document(files, NODE_MANIFEST), "workspaces");
	AUTO_STRVEC globs = {0};

	json_get_strings(&globs, fileset_document(files, PNPM_WORKSPACE), "packages");
	if (!globs.len)
		document_strings(&globs,
				 cJSON_IsObject(workspaces) ? json_get(workspaces, "packages") : workspaces);
	EACH(glob, &globs) {
		const char *open = strchr(*glob, '{'), *close = open ? strchr(open, '}') : NULL;

		if (!close) {
			local_add_glob(out, *glob, false);
			continue;
		}
		/* {apps,libs} stands for each of its words. */
		for (struct span rest = {open + 1, (size_t)(close - open - 1)}, word;
		     span_next(&rest, ',', &word);) {
			AUTO_FREE char *one =
				xformat("%.*s%.*s%s", (int)(open - *glob), *glob, SPAN_ARGS(word), close + 1);

			local_add_glob(out, one, false);
		}
	}
}

/* Tests at the top of a workspace may be about any of its members. */
static void add_tested_members(struct project_links *out, struct fileset *files)
{
	AUTO_STRVEC members = {0};

	if (!out->members.len || !fileset_has_any(files, "^(?:tests?|__tests__|spec)/.*"))
		return;
	local_members(&members, files, "", &out->members, NODE_MANIFEST);
	EACH(member, &members)
		document_strings(&out->needs,
				 json_get(local_document(files, *member, NODE_MANIFEST), "name"));
}

void node_read_links(struct project_links *out, struct fileset *files)
{
	AUTO_DEPENDENCIES dependencies = dependencies_of(files, "");

	out->name = xstrdup(json_text(fileset_document(files, NODE_MANIFEST), "name"));
	add_globs(&out->members, files);
	add_tested_members(out, files);
	EACH(dependency, &dependencies) {
		/* "workspace:other@*" installs the member called "other" under another name. */
		char *aliased = regex_first(span_of(dependency->version), "\\Aworkspace:(.[^@]*)@");

		strvec_adopt(&out->needs, aliased ? aliased : xstrdup(dependency->name));
		local_add(&out->paths, "", path_of(dependency));
	}
}

bool node_depends_on(const cJSON *package, const char *name)
{
	return json_get(json_get(package, "devDependencies"), name) ||
	       json_get(json_get(package, "dependencies"), name);
}

bool node_builds_rust(const cJSON *package)
{
	return regex_test(span_of(json_text(json_get(package, "scripts"), "build")),
			  "\\b(?:napi|neon|wasm-pack|cargo) build\\b");
}

/* A manifest that does not parse is left for set-up to complain of. */
bool node_needs_setup(struct fileset *files)
{
	const cJSON *package = fileset_document(files, NODE_MANIFEST);
	AUTO_STRVEC globs = {0};

	add_globs(&globs, files);
	return !package || globs.len || cJSON_GetArraySize(json_get(package, "dependencies")) ||
	       cJSON_GetArraySize(json_get(package, "devDependencies")) ||
	       cJSON_GetArraySize(json_get(package, "optionalDependencies"));
}

void node_members(struct strvec *out, const struct stack_draft *draft)
{
	AUTO_STRVEC globs = {0};

	add_globs(&globs, draft->workspace);
	local_members(out, draft->tree, draft->project->workspace, &globs, NODE_MANIFEST);
}

/* A walk through the local packages that one of them uses. */
struct walk {
	struct fileset *tree;
	const struct strvec *members;
	struct strvec seen;
};

/* Appends the folder that a dependency of the package in `folder` comes from, if that is in the tree. */
static void add_source(struct strvec *out, const struct walk *walk, const char *folder,
		       const struct dependency *dependency)
{
	if (path_of(dependency)) {
		local_add(out, folder, path_of(dependency));
		return;
	}
	EACH(member, walk->members)
		if (streq(json_text(local_document(walk->tree, *member, NODE_MANIFEST), "name"),
			  dependency->name))
			local_add(out, *member, "");
}

static void visit(struct strvec *out, struct walk *walk, const char *folder)
{
	if (strvec_has(&walk->seen, folder) || walk->seen.len >= LOCAL_LIMIT)
		return;
	AUTO_DEPENDENCIES dependencies = dependencies_of(walk->tree, folder);
	AUTO_STRVEC sources = {0};

	strvec_push(&walk->seen, folder);
	EACH(dependency, &dependencies)
		add_source(&sources, walk, folder, dependency);
	EACH(source, &sources)
		visit(out, walk, *source);
	if (!streq(folder, walk->seen.items[0]))
		strvec_push(out, folder);
}

void node_local_dependencies(struct strvec *out, const struct stack_draft *draft)
{
	AUTO_STRVEC members = {0};
	struct walk walk = {draft->tree, &members};

	node_members(&members, draft);
	visit(out, &walk, draft->project->root);
	strvec_release(&walk.seen);
}

static void add_patches(struct stack_draft *draft)
{
	const cJSON *package = fileset_document(draft->workspace, NODE_MANIFEST);
	const cJSON *holders[] = {package, json_get(package, "pnpm"),
				  fileset_document(draft->workspace, PNPM_WORKSPACE)};
	AUTO_STRVEC patches = {0};

	for (size_t i = 0; i < COUNT(holders); i++)
		document_strings(&patches, json_get(holders[i], "patchedDependencies"));
	EACH(patch, &patches)
		local_add_input(draft, draft->project->workspace, *patch);
}

/* npm links a `file:` folder unless it is told otherwise. The other clients copy it. */
static bool is_copied(const struct stack_draft *draft, const char *client,
		      const struct dependency *dependency)
{
	if (!starts_with(dependency->version, "file:") && *dependency->version != '.')
		return false;
	return !streq(client, "npm") || strstr(draft->stack->setup, "--install-links") ||
	       fileset_matches(draft->workspace, ".npmrc", "^install-links *= *true");
}

/* pnpm copies a member, too, if it is "injected". */
static bool is_injected(const struct stack_draft *draft, const cJSON *package, const char *name)
{
	return json_is_true(json_get(json_get(package, "dependenciesMeta"), name), "injected") ||
	       streq(json_text(fileset_document(draft->workspace, PNPM_WORKSPACE), "injectWorkspacePackages"),
		     "true");
}

void node_add_inputs(struct stack_draft *draft, const char *client)
{
	AUTO_STRVEC packages = {0};

	node_members(&packages, draft);
	for (size_t i = 0; i < packages.len; i++) {
		const char *folder = packages.items[i];
		const cJSON *package = local_document(draft->tree, folder, NODE_MANIFEST);
		AUTO_DEPENDENCIES dependencies = dependencies_of(draft->tree, folder);
		AUTO_STRVEC copies = {0};

		/* What has no manifest is an archive, unless it is a bare folder. */
		local_add_input(draft, folder, fileset_has(draft->tree, folder) ? "" : NODE_MANIFEST);
		EACH(dependency, &dependencies) {
			local_add(&packages, folder, path_of(dependency));
			if (is_copied(draft, client, dependency) ||
			    is_injected(draft, package, dependency->name))
				add_source(&copies, &(struct walk){draft->tree, &packages}, folder,
					   dependency);
		}
		EACH(copy, &copies)
			local_add_input(draft, *copy, "");
	}
	add_patches(draft);
}

/* The version in "packageManager", which may be followed by a hash. NULL if another client is named. */
static char *named_version(struct fileset *files, const char *client)
{
	struct span named = span_of(json_text(fileset_document(files, NODE_MANIFEST), "packageManager"));

	return span_eat(&named, client) ? regex_first(named, "\\A@(\\d[\\w.-]*)") : NULL;
}

bool node_names_client(struct fileset *files, const char *client)
{
	AUTO_FREE char *version = named_version(files, client);

	return version;
}

char *node_client_version(const struct stack_draft *draft, const char *client)
{
	struct fileset *files = draft->workspace;
	char *named = named_version(files, client);

	if (!named)
		named = regex_first(span_of(local_declared(draft, client, VERSION_PINNED)),
				    "\\A\\d[\\d.]*\\z");
	if (named)
		return named;
	if (streq(client, "bun"))
		return xstrdup("1");
	if (streq(client, "yarn"))
		return xstrdup(fileset_matches(files, "yarn.lock", "^__metadata:") ? "4" : "1");
	/* A lock file may have megabytes, and only its first line matters here. */
	AUTO_FREE char *format =
		regex_first(fileset_read(files, "pnpm-lock.yaml"), "^lockfileVersion: ['\"]?(\\d+)");

	return xstrdup(streq(format, "5") ? "7" : streq(format, "6") ? "8" : "10");
}

/* The members share one Node, so each of them declares what all of them need. */
void node_read_needs(struct stack_draft *draft)
{
	AUTO_STRVEC members = {0};

	node_members(&members, draft);
	EACH(member, &members)
		local_require(draft, "nodejs", "",
			      document_text(local_document(draft->tree, *member, NODE_MANIFEST),
					    STRINGS("engines", "node")),
			      *member, NODE_MANIFEST);
	AUTO_FREE char *pnpm = named_version(draft->workspace, "pnpm");

	for (size_t i = 0; pnpm && i < COUNT(pnpm_needs); i++)
		if (pnpm_needs[i].pnpm == strtol(pnpm, NULL, 10))
			local_require(draft, "nodejs", ">=", pnpm_needs[i].node, draft->project->workspace,
				      NODE_MANIFEST);
}
