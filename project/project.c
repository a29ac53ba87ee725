#include "project/project.h"

#include "project/file_kind.h"
#include "project/language.h"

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
