#include "project/languages/rust_crates.h"

#include "project/languages/local.h"

#define MANIFEST "Cargo.toml"

/* The tables of a manifest that map names to dependencies. */
struct tables {
	ARRAY(const cJSON *) found;
};

static void tables_release(struct tables *tables)
{
	array_release(&tables->found);
}

static void add_tables(struct tables *out, const cJSON *parent)
{
	for (const char *const *key = STRINGS("dependencies", "dev-dependencies", "build-dependencies",
					      "dev_dependencies", "build_dependencies", "replace");
	     *key; key++)
		if (json_get(parent, *key))
			*PUSH(&out->found) = json_get(parent, *key);
}

static struct tables tables_of(const cJSON *manifest)
{
	struct tables tables = {0};
	const cJSON *each;

	add_tables(&tables, manifest);
	add_tables(&tables, json_get(manifest, "workspace"));
	cJSON_ArrayForEach(each, json_get(manifest, "target"))
		add_tables(&tables, each);
	cJSON_ArrayForEach(each, json_get(manifest, "patch"))
		*PUSH(&tables.found) = each;
	return tables;
}

static void add_globs(struct strvec *out, const cJSON *manifest)
{
	for (const char *const *key = STRINGS("members", "exclude"); *key; key++) {
		AUTO_STRVEC globs = {0};

		json_get_strings(&globs, json_get(manifest, "workspace"), *key);
		EACH(glob, &globs)
			local_add_glob(out, *glob, streq(*key, "exclude"));
	}
}

void rust_dependencies(struct rust_dependencies *out, const cJSON *manifest)
{
	AUTO(tables_release) struct tables tables = tables_of(manifest);
	const cJSON *dependency;

	EACH(table, &tables.found)
		cJSON_ArrayForEach(dependency, *table)
			if (dependency->string)
				*PUSH(out) = dependency;
}

/* Appends `top`, the members of its workspace, and every crate that one of them takes by its path. */
static void find_crates(struct strvec *out, struct fileset *files, const char *top)
{
	AUTO_STRVEC globs = {0};

	add_globs(&globs, local_document(files, top, MANIFEST));
	local_members(out, files, top, &globs, MANIFEST);
	for (size_t i = 0; i < out->len; i++) {
		AUTO(array_release) struct rust_dependencies dependencies = {0};

		rust_dependencies(&dependencies, local_document(files, out->items[i], MANIFEST));
		EACH(dependency, &dependencies)
			local_add(out, out->items[i], json_text(*dependency, "path"));
	}
}

void rust_read_links(struct project_links *out, struct fileset *files)
{
	const cJSON *manifest = fileset_document(files, MANIFEST);
	AUTO_STRVEC crates = {0};

	out->name = xstrdup(document_text(manifest, STRINGS("package", "name")));
	out->members_are_parts = true;
	find_crates(&crates, files, "");
	for (size_t i = 1; i < crates.len; i++) {
		strvec_push(&out->paths, crates.items[i]);
		/* A path dependency inside a workspace is a member without being listed. */
		if (json_get(manifest, "workspace") && !starts_with(crates.items[i], ".."))
			strvec_push(&out->members, crates.items[i]);
	}
	add_globs(&out->members, manifest);
}

void rust_read_needs(struct stack_draft *draft)
{
	AUTO_STRVEC crates = {0};

	find_crates(&crates, draft->tree, draft->project->workspace);
	EACH(crate, &crates) {
		const cJSON *manifest = local_document(draft->tree, *crate, MANIFEST);
		const char *own = document_text(manifest, STRINGS("package", "rust-version"));
		const char *shared = document_text(manifest, STRINGS("workspace", "package", "rust-version"));

		local_require(draft, "rust", ">=", own ? own : shared, *crate, MANIFEST);
	}
}

bool rust_needs_setup(struct fileset *files)
{
	const cJSON *manifest = fileset_document(files, MANIFEST);
	AUTO(tables_release) struct tables tables = tables_of(manifest);

	return tables.found.len || json_get(manifest, "workspace");
}

void rust_add_inputs(struct stack_draft *draft, const char *folder)
{
	AUTO_STRVEC crates = {0};

	find_crates(&crates, draft->tree, folder);
	local_add_input(draft, folder, "Cargo.lock");
	EACH(crate, &crates) {
		/* A crate may inherit its dependencies from a workspace above it. */
		for (AUTO_FREE char *above = xstrdup(*crate); above;) {
			local_add_input(draft, above, MANIFEST);
			replace(&above, *above ? fileset_nearest(draft->tree, above, MANIFEST) : NULL);
		}
	}
}
