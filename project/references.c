#include "project/references.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "util/path.h"

#define NAME_LIMIT 64
#define FILES_READ 3000

void references_release(struct references *references)
{
	strvec_release(&references->files);
	strvec_release(&references->folders);
}

static void add_name(struct strvec *names, const char *name)
{
	if (names->len < NAME_LIMIT)
		strvec_push_new(names, STRINGS(name));
}

void references_add(struct references *references, const char *path, const struct project *owner)
{
	const char *folder = path_name(owner->root);

	if (!*folder || path_is_prose(path) || path_is_test(path))
		return;
	/* Code often builds a data file's path from parts, so there the file's own name has to do. */
	add_name(&references->files,
		 kind_of(path) == KIND_DATA && !path_is_listed(path, "package.json tsconfig.json")
			 ? path_name(path)
			 : path + (folder - owner->root));
	if (owner->language && language_of(path) == owner->language) {
		AUTO_FREE char *name = xformat("%s/%s", owner->language->name, folder);

		add_name(&references->folders, name);
	}
}

static bool holds_reference(const struct references *references, const struct language *language,
			    struct span text)
{
	AUTO_STRVEC relative = {0};

	EACH(file, &references->files)
		if (span_has(text, span_of(*file)))
			return true;
	if (references->folders.len)
		regex_all(&relative, text, "[\"'`](?:\\.\\./)++([\\w.@/-]+)");
	EACH(path, &relative)
		for (struct span rest = span_of(*path), part; span_next(&rest, '/', &part);) {
			AUTO_FREE char *name = xformat("%s/%.*s", language->name, SPAN_ARGS(part));

			if (strvec_has(&references->folders, name))
				return true;
		}
	return false;
}

bool references_are_in(struct references *references, const struct project *project,
		       const struct projects *projects, struct fileset *tree)
{
	const struct strvec *paths = &tree->paths;

	for (size_t i = strvec_sorted_place(paths, project->root);
	     references->files.len && i < paths->len && starts_with(paths->items[i], project->root); i++) {
		const char *path = paths->items[i];
		const struct language *language = language_of(path);
		const struct project *nearest = language ? projects_nearest(projects, path, NULL) : NULL;
		AUTO_CONTENT file = {0};

		if (!nearest || !streq(nearest->root, project->root) ||
		    (project->language && language != project->language))
			continue;
		if (references->files_read++ >= FILES_READ)
			break;
		fileset_copy(&file, tree, path);
		if (holds_reference(references, language, buf_span(&file.bytes)))
			return true;
	}
	return false;
}
