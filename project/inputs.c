#include "project/inputs.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "util/path.h"

#define SCRIPT_DEPTH 3

static bool is_in_any(const char *path, const struct strvec *folders)
{
	EACH(folder, folders)
		if (path_is_within(path, *folder))
			return true;
	return false;
}

/* A set-up of the user's own may use any language's tools, and install any project. */
static void add_manifests(struct strvec *out, const struct stack_draft *draft)
{
	const char *folder = draft->workspace->folder ? draft->workspace->folder : "";
	AUTO_STRVEC found = {0};

	for (const struct language *const *each = languages; *each; each++)
		if ((draft->overrides->setup || *each == draft->language) && (*each)->manifests)
			fileset_find(&found, draft->workspace, (*each)->manifests);
	EACH(manifest, &found) {
		AUTO_FREE char *path = xformat("%s%s", folder, *manifest);

		if (draft->overrides->setup || !is_in_any(path, &draft->project->foreign))
			strvec_adopt(out, TAKE(path));
	}
}

static void add_named(struct strvec *out, const struct stack_draft *draft, struct span commands,
		      const char *folder, int depth);

/* A script may name the product's sources too, and an ordinary commit must not repeat set-up. */
static void add_file(struct strvec *out, const struct stack_draft *draft, const char *path, int depth)
{
	bool is_script = path_is_listed(path, ".sh .bash");

	if (!fileset_has(draft->tree, path) || (depth && !is_script && kind_of(path) == KIND_SOURCE) ||
	    strvec_has(out, path))
		return;
	AUTO_FREE char *folder = span_dup(path_folder(path));

	strvec_push(out, path);
	if (is_script && depth < SCRIPT_DEPTH)
		add_named(out, draft, fileset_read(draft->tree, path), folder, depth + 1);
}

/* A folder that the user's command names may be where a tool is told to work, as in `make -C ..`. */
static void add_build_files(struct strvec *out, const struct stack_draft *draft, const char *folder)
{
	for (const char *const *name = STRINGS("Makefile", "package.json", "pyproject.toml"); *name; name++) {
		AUTO_FREE char *path = folder_follow(folder, span_of(*name));

		add_file(out, draft, path, 0);
	}
}

/* Commands change folders, so each word is tried from `folder`, from the project's, and from the top. */
static void add_named(struct strvec *out, const struct stack_draft *draft, struct span commands,
		      const char *folder, int depth)
{
	AUTO_STRVEC words = {0};

	regex_all(&words, commands, "[\\w./+-]+");
	EACH(word, &words)
		for (const char *const *start = STRINGS(folder, draft->project->root, ""); *start; start++) {
			AUTO_FREE char *path = folder_follow(*start, span_of(*word));

			if (path && draft->overrides->setup && starts_with(*word, ".."))
				add_build_files(out, draft, path);
			if (path)
				add_file(out, draft, path, depth);
			if (!draft->overrides->setup)
				break;
		}
}

void inputs_find(struct strvec *out, const struct stack_draft *draft)
{
	if (draft->stack->setup) {
		add_manifests(out, draft);
		add_named(out, draft, span_of(draft->stack->setup), draft->project->workspace, 0);
	}
	for (size_t i = 0; draft->inputs.len && i < draft->tree->paths.len; i++)
		if (is_in_any(draft->tree->paths.items[i], &draft->inputs))
			strvec_push(out, draft->tree->paths.items[i]);
}
