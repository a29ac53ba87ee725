#include "project/project.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "util/path.h"

void project_release(struct project *project)
{
	free(project->root);
	free(project->workspace);
	strvec_release(&project->uses);
	strvec_release(&project->foreign);
	*project = (struct project){0};
}

void project_links_release(struct project_links *links)
{
	free(links->name);
	strvec_release(&links->members);
	strvec_release(&links->needs);
	strvec_release(&links->paths);
	*links = (struct project_links){0};
}

bool folder_holds(const char *folder, const char *path)
{
	return !*folder || path_is_within(path, folder);
}

char *folder_follow(const char *folder, struct span path)
{
	AUTO_BUF out = {0};

	buf_puts(&out, folder);
	for (struct span part; span_next(&path, '/', &part);) {
		if (span_is(part, "..") && !out.len)
			return NULL;
		if (span_is(part, ".."))
			buf_set_len(&out, path_folder(buf_text(&out)).len);
		else if (part.len && !span_is(part, "."))
			buf_printf(&out, "%s%.*s", out.len ? "/" : "", SPAN_ARGS(part));
	}
	return xstrdup(buf_text(&out));
}

const struct project *projects_nearest(const struct projects *projects, const char *path,
				       const struct language *language)
{
	const struct project *nearest = NULL;

	EACH(project, projects)
		if (folder_holds(project->root, path) && (!language || project->language == language) &&
		    (!nearest || strlen(project->root) > strlen(nearest->root)))
			nearest = project;
	return nearest;
}

/* The language with the most sources wins, since a Go project may have a package.json for its formatter. */
static const struct language *choose_among(struct fileset *files, bool marked)
{
	const struct language *chosen = NULL;
	size_t most = 0;

	for (const struct language *const *each = languages; *each; each++) {
		const struct recipe *recipe = language_recipe(*each, files);
		bool fits = recipe && (*recipe->marker || !marked);
		size_t sources = 0;

		for (size_t i = 0; fits && i < files->paths.len; i++)
			sources += path_is_listed(files->paths.items[i], (*each)->sources);
		if (sources > most || (marked && fits && !chosen)) {
			chosen = *each;
			most = sources;
		}
	}
	return chosen;
}

void project_find_main(struct project *out, struct fileset *tree)
{
	*out = (struct project){xstrdup(""), choose_among(tree, true), xstrdup("")};
	if (out->language || !tree->paths.len)
		return;
	/* A folder at the top that holds more than half of the tree's files holds the middle one. */
	AUTO_FREE char *folder =
		regex_first(span_of(tree->paths.items[tree->paths.len / 2]),
			    "\\A(?!(?:tests?|docs?|examples?|vendor|third.party)/)\\w[\\w.-]*/");
	AUTO_FILESET inner = {0};

	if (folder)
		fileset_narrow(&inner, tree, folder);
	if (inner.paths.len > tree->paths.len / 2)
		out->language = choose_among(&inner, true);
	if (!out->language) {
		out->language = choose_among(tree, false);
		return;
	}
	folder[strlen(folder) - 1] = '\0';
	replace(&out->root, xstrdup(folder));
	replace(&out->workspace, xstrdup(folder));
}
