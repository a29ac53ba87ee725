#include "project/workspaces.h"

#include "project/language.h"
#include "util/path.h"

#include <fnmatch.h>

/* A folder whose manifests may name others. */
struct manifest {
	char *folder;
	const struct language *language;
	struct project_links links;
	const struct manifest *workspace; /* that it is a member of, or NULL */
};

struct manifests {
	struct manifest *items;
	size_t len;
};

static void manifests_release(struct manifests *manifests)
{
	EACH(manifest, manifests) {
		free(manifest->folder);
		project_links_release(&manifest->links);
	}
	array_release(manifests);
}

static struct manifest *find(const struct manifests *manifests, const char *folder,
			     const struct language *language)
{
	EACH(manifest, manifests)
		if (manifest->language == language && streq(manifest->folder, folder))
			return manifest;
	return NULL;
}

static void add(struct manifests *out, struct fileset *tree, const char *folder,
		const struct language *language)
{
	AUTO_FILESET files = {0};

	if (!language || !language->read_links || find(out, folder, language))
		return;
	struct manifest *manifest = PUSH(out);

	*manifest = (struct manifest){xstrdup(folder), language};
	fileset_below(&files, tree, folder);
	language->read_links(&manifest->links, &files);
}

static void read_manifests(struct manifests *out, const struct projects *projects, struct fileset *tree)
{
	EACH(project, projects)
		add(out, tree, project->root, project->language);
	for (const struct language *const *each = languages; *each; each++) {
		AUTO_STRVEC found = {0};

		if ((*each)->workspace_files)
			fileset_find(&found, tree, (*each)->workspace_files);
		EACH(path, &found) {
			AUTO_FREE char *folder = span_dup(path_folder(*path));

			add(out, tree, folder, *each);
		}
	}
}

static bool glob_names(const char *from, const char *glob, const char *folder)
{
	AUTO_FREE char *whole = folder_follow(from, span_of(glob));

	return whole && fnmatch(whole, folder, strstr(glob, "**") ? 0 : FNM_PATHNAME) == 0;
}

static bool is_member(const struct manifest *manifest, const struct manifest *of)
{
	bool listed = false;

	if (manifest == of || manifest->language != of->language ||
	    !folder_holds(of->folder, manifest->folder))
		return false;
	EACH(glob, &of->links.members) {
		bool excludes = **glob == '!';

		if (glob_names(of->folder, *glob + excludes, manifest->folder)) {
			if (excludes)
				return false;
			listed = true;
		}
	}
	return listed;
}

/* A member of a member, as Maven's modules may be, belongs to the outermost. */
static const struct manifest *outermost(const struct manifest *manifest)
{
	while (manifest->workspace)
		manifest = manifest->workspace;
	return manifest;
}

static bool depends_on(const struct manifest *manifest, const struct manifest *other)
{
	return other != manifest && other->links.name && outermost(other) == outermost(manifest) &&
	       strvec_has(&manifest->links.needs, other->links.name);
}

static void add_uses(struct strvec *out, const struct manifest *manifest, const struct manifests *all);

static void add_use(struct strvec *out, const char *folder, const struct language *language,
		    const struct manifests *all)
{
	if (!folder || strvec_has(out, folder))
		return;
	const struct manifest *used = find(all, folder, language);

	strvec_push(out, folder);
	if (used)
		add_uses(out, used, all);
}

static void add_paths(struct strvec *out, const struct manifest *manifest, const struct manifests *all)
{
	EACH(path, &manifest->links.paths) {
		AUTO_FREE char *folder = folder_follow(manifest->folder, span_of(*path));

		add_use(out, folder, manifest->language, all);
	}
}

static void add_uses(struct strvec *out, const struct manifest *manifest, const struct manifests *all)
{
	add_paths(out, manifest, all);
	EACH(other, all)
		if (depends_on(manifest, other) ||
		    (other->workspace == manifest && manifest->links.members_are_parts))
			add_use(out, other->folder, other->language, all);
}

/* False if the project is only a part of another. */
static bool link_project(struct project *project, const struct manifests *all,
			 const struct project_config *config)
{
	const struct manifest *manifest = find(all, project->root, project->language);
	const struct project_section *section = project_config_find(config, project->root);

	if (!manifest)
		return true;
	if (manifest->workspace && manifest->workspace->links.members_are_parts && !section)
		return false;
	add_uses(&project->uses, manifest, all);
	/* What the top of a workspace puts in place of a dependency, it does for every member. */
	if (manifest->workspace)
		add_paths(&project->uses, outermost(manifest), all);
	if (!section || !section->setup)
		replace(&project->workspace, xstrdup(outermost(manifest)->folder));
	return true;
}

static void list_foreign(struct project *project, const struct projects *projects)
{
	EACH(other, projects)
		if (!streq(other->workspace, project->workspace) && !streq(other->root, project->workspace) &&
		    folder_holds(project->workspace, other->root) &&
		    !folder_holds(other->root, project->root) && !strvec_has(&project->uses, other->root) &&
		    other->sources)
			strvec_push(&project->foreign, other->root);
}

void workspaces_link(struct projects *projects, struct fileset *tree, const struct project_config *config)
{
	AUTO(manifests_release) struct manifests all = {0};
	size_t kept = 0;

	read_manifests(&all, projects, tree);
	EACH(manifest, &all)
		EACH(other, &all)
			if (!manifest->workspace && is_member(manifest, other))
				manifest->workspace = other;
	EACH(project, projects) {
		if (link_project(project, &all, config))
			projects->items[kept++] = *project;
		else
			project_release(project);
	}
	projects->len = kept;
	EACH(project, projects)
		list_foreign(project, projects);
}
