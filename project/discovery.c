#include "project/discovery.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "project/workspaces.h"
#include "util/path.h"

#define FILES_READ 1000

struct search {
	struct projects *found;
	struct fileset *tree;
	const struct project_config *config;
	size_t files_read;
};

static size_t count_sources(const struct fileset *tree, const char *root, const struct language *language)
{
	AUTO_FILESET files = {0};
	size_t count = 0;

	fileset_below(&files, tree, root);
	EACH(path, &files.paths)
		count += path_is_listed(*path, language->sources);
	return count;
}

static struct project *add(const struct search *search, const char *root, const struct language *language)
{
	struct project *project = PUSH(search->found);

	*project = (struct project){xstrdup(root), language, xstrdup(root)};
	project->sources = language ? count_sources(search->tree, root, language) : 0;
	return project;
}

static bool has_project(const struct search *search, const char *root, const struct language *language)
{
	EACH(project, search->found)
		if (streq(project->root, root) && project->language == language)
			return true;
	return false;
}

static bool is_enclosed(const struct search *search, const char *folder, const struct language *language)
{
	EACH(project, search->found)
		if (folder_holds(project->root, folder) && (!language || project->language == language))
			return true;
	return false;
}

static bool is_set_aside(const char *path)
{
	return path_is_aside(path) || path_test_folder(path).len || path[0] == '.';
}

/* Examples, fixtures and a tool's own folders have manifests too. So does a Python module called setup.py. */
static bool may_mark_a_project(const struct fileset *tree, const char *manifest)
{
	AUTO_FREE char *module = xformat("%.*s/__init__.py", SPAN_ARGS(path_folder(manifest)));

	return !strchr(manifest, '/') ||
	       (!is_set_aside(manifest) && !(ends_with(manifest, "/setup.py") && fileset_has(tree, module)));
}

/* In a folder of projects, such as apps/, one that is called docs or tests is a project like the others. */
static bool is_among_projects(const struct search *search, const char *root)
{
	struct span parent = path_folder(root);
	bool has_sibling = false;

	EACH(project, search->found) {
		if (span_is(parent, project->root))
			return false;
		has_sibling |= span_equal(path_folder(project->root), parent);
	}
	return parent.len && has_sibling;
}

/* Django's script is often a folder below the manifests, and then says nothing of what to install. */
static bool is_secondary(const char *manifest)
{
	return streq(path_name(manifest), "manage.py");
}

static void add_marked(const struct search *search, const struct language *language)
{
	AUTO_STRVEC manifests = {0};

	if (language->roots)
		fileset_find(&manifests, search->tree, language->roots);
	for (int secondary = 0; secondary < 2; secondary++)
		EACH(manifest, &manifests) {
			AUTO_FREE char *root = span_dup(path_folder(*manifest));

			if (is_secondary(*manifest) == secondary &&
			    may_mark_a_project(search->tree, *manifest) &&
			    !(secondary ? is_enclosed(search, root, language)
					: has_project(search, root, language)))
				add(search, root, language);
		}
	EACH(manifest, &manifests) {
		AUTO_FREE char *root = span_dup(path_folder(*manifest));

		if (is_set_aside(*manifest) && is_among_projects(search, root) &&
		    !has_project(search, root, language))
			add(search, root, language);
	}
}

static bool has_marked_recipe(struct fileset *tree, const char *root, const struct language *language)
{
	AUTO_FILESET files = {0};

	fileset_below(&files, tree, root);
	const struct recipe *recipe = language_recipe(language, &files);

	return recipe && *recipe->marker;
}

/* A build file such as a Makefile may be in any folder of a project, so only an outermost one marks one. */
static void add_built(const struct search *search, const struct language *language)
{
	AUTO_STRVEC roots = {0};

	for (size_t i = 0; i < LANGUAGE_ROWS && language->recipes[i].marker; i++)
		EACH(path, &search->tree->paths)
			if (streq(path_name(*path), language->recipes[i].marker) &&
			    may_mark_a_project(search->tree, *path))
				strvec_adopt(&roots, span_dup(path_folder(*path)));
	strvec_sort(&roots);
	EACH(root, &roots)
		if (!is_enclosed(search, *root, NULL) && has_marked_recipe(search->tree, *root, language) &&
		    (!**root || count_sources(search->tree, *root, language)))
			add(search, *root, language)->by_build_file = true;
}

/*
 * A name such as test_email.tsx or vitest.config.ts proves nothing, so the file is read. Once too many have
 * been, as where there are thousands of fixtures, the name has to do.
 */
static bool holds_tests(struct search *search, const char *path, const char *root)
{
	AUTO_CONTENT file = {0};

	if (path_is_aside(path + strlen(root) + (*root != '\0')))
		return false;
	if (search->files_read++ >= FILES_READ)
		return true;
	fileset_copy(&file, search->tree, path);
	return file_defines_tests(path, buf_span(&file.bytes)) ||
	       (!path_is_for_runner(path) && file_checks(path, buf_span(&file.bytes)));
}

/* Sources with tests and no manifest make a project at the top, unless a build file there runs the tests. */
static void add_loose(struct search *search, const struct language *language)
{
	if (!language_recipe(language, search->tree))
		return;
	EACH(project, search->found)
		if (!*project->root && (project->by_build_file || project->language == language))
			return;
	EACH(path, &search->tree->paths) {
		if (!path_is_listed(*path, language->sources) || !path_is_test(*path))
			continue;
		const struct project *nearest = projects_nearest(search->found, *path, NULL);

		if ((!nearest || !*nearest->root) && holds_tests(search, *path, "")) {
			add(search, "", language);
			return;
		}
	}
}

static void remove_project(struct projects *projects, size_t index)
{
	project_release(&projects->items[index]);
	projects->len--;
	memmove(projects->items + index, projects->items + index + 1,
		(projects->len - index) * sizeof(*projects->items));
}

static int compare_projects(const void *left, const void *right)
{
	const struct project *a = left, *b = right;
	int by_root = strcmp(a->root, b->root);

	if (by_root || !a->language || !b->language)
		return by_root;
	if (a->sources != b->sources)
		return a->sources > b->sources ? -1 : 1;
	return strcmp(a->language->name, b->language->name);
}

static void sort(struct projects *projects)
{
	if (projects->len)
		qsort(projects->items, projects->len, sizeof(*projects->items), compare_projects);
}

/*
 * Of the projects in one folder, the first always stays. Another goes if it has no sources, as when a Go
 * module has a package.json for its formatter, or if the user has given that folder commands.
 */
static void drop_namesakes(const struct search *search)
{
	struct projects *found = search->found;

	for (size_t i = found->len; i-- > 1;) {
		const struct project *project = &found->items[i];
		const struct project_section *section = project_config_find(search->config, project->root);

		if (streq(project->root, project[-1].root) &&
		    (!project->sources || (section && (section->setup || section->test))))
			remove_project(found, i);
	}
}

static void add_configured(const struct search *search, const struct project_section *section)
{
	AUTO_FILESET files = {0};
	AUTO_PROJECT main = {0};

	EACH(project, search->found)
		if (streq(project->root, section->root))
			return;
	fileset_below(&files, search->tree, section->root);
	project_find_main(&main, &files);
	if (files.paths.len)
		add(search, section->root, *main.root ? NULL : main.language);
}

static void note_tests(struct search *search)
{
	struct projects *projects = search->found;

	EACH(path, &search->tree->paths) {
		const struct language *language = language_of(*path);

		if (!language || !path_is_test(*path))
			continue;
		const struct project *nearest = projects_nearest(projects, *path, language);

		if (!nearest)
			nearest = projects_nearest(projects, *path, NULL);
		struct project *owner = nearest ? &projects->items[nearest - projects->items] : NULL;

		if (owner && !owner->has_tests && (owner->language == language || owner->by_build_file))
			owner->has_tests = holds_tests(search, *path, owner->root);
	}
}

/*
 * Some tests do not show in any path: those inside the product's files, and those that the user's command
 * runs.
 */
static bool has_hidden_tests(const struct search *search, const struct project *project)
{
	const struct project_section *section = project_config_find(search->config, project->root);
	const struct language *language = project->language;
	AUTO_FILESET files = {0};

	if (section && section->test)
		return *section->test;
	if (!language || !language->gather_tests || language->test_names)
		return false;
	fileset_below(&files, search->tree, project->root);
	EACH(path, &files.paths)
		if (language_of(*path) == language && file_defines_tests(*path, fileset_read(&files, *path)))
			return true;
	return false;
}

void projects_find(struct projects *out, struct fileset *tree, const struct project_config *config)
{
	struct search search = {out, tree, config};

	for (const struct language *const *each = languages; *each; each++)
		add_marked(&search, *each);
	for (const struct language *const *each = languages; *each; each++)
		add_built(&search, *each);
	for (const struct language *const *each = languages; *each; each++)
		add_loose(&search, *each);
	EACH(section, &config->sections)
		add_configured(&search, section);
	if (!out->len)
		project_find_main(PUSH(out), tree);
	sort(out);
	drop_namesakes(&search);
	workspaces_link(out, tree, config);
	note_tests(&search);
	EACH(project, out)
		project->has_tests = project->has_tests || has_hidden_tests(&search, project);
}
