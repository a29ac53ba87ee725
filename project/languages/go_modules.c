#include "project/languages/go_modules.h"

#include "project/languages/local.h"
#include "util/path.h"
#include "util/regex.h"

/* A go.mod or a go.work. Its paths are as they were written. */
struct module_file {
	char *name, *go, *toolchain;
	struct strvec required; /* the names of modules */
	struct strvec used, replacements;
};

#define AUTO_MODULE_FILE AUTO(module_file_release) struct module_file

static void module_file_release(struct module_file *file)
{
	free(file->name);
	free(file->go);
	free(file->toolchain);
	strvec_release(&file->required);
	strvec_release(&file->used);
	strvec_release(&file->replacements);
}

static void read_directive(struct module_file *out, const char *verb, const char *first, const char *last)
{
	if (streq(verb, "module"))
		replace(&out->name, xstrdup(first));
	else if (streq(verb, "go"))
		replace(&out->go, xstrdup(first));
	else if (streq(verb, "toolchain") && starts_with(first, "go"))
		replace(&out->toolchain, xstrdup(first + strlen("go")));
	else if (streq(verb, "require"))
		strvec_push(&out->required, first);
	else if (streq(verb, "use"))
		strvec_push(&out->used, first);
	else if (streq(verb, "replace") && *last == '.')
		strvec_push(&out->replacements, last);
}

/* Each line is a verb and its arguments. In a block, the verb stands once, before the parenthesis. */
static struct module_file module_file_read(struct fileset *files, const char *folder, const char *name)
{
	AUTO_REGEX *token = regex_of("//.*(*SKIP)(*F)|\"(.*?)\"|`(.*?)`|[()]|=>|(?:(?!//|=>)[^\\s()])+");
	AUTO_FREE char *block = NULL;
	struct module_file file = {0};

	for (struct span rest = local_read(files, folder, name), line; span_next_line(&rest, &line);) {
		AUTO_STRVEC words = {0};
		struct span word;

		if (block)
			strvec_push(&words, block);
		for (size_t at = 0; regex_next(token, line, &at, &word) > 0;)
			strvec_adopt(&words, span_dup(word));
		if (words.len < 2)
			continue;
		const char *last = words.items[words.len - 1];

		if (streq(last, "(") || streq(last, ")"))
			replace(&block, streq(last, "(") ? xstrdup(words.items[0]) : NULL);
		else
			read_directive(&file, words.items[0], words.items[1], last);
	}
	return file;
}

/*
 * The modules of a workspace may import each other without requiring it. Any start of an import may name one.
 */
static void add_imports(struct strvec *needs, struct fileset *files)
{
	AUTO_REGEX *declaration = regex_of("^import\\s*(\\([^)]*|.*)");
	AUTO_STRVEC sources = {0};
	AUTO_STRVEC imports = {0};

	fileset_find(&sources, files, "[^/\\n]*\\.go");
	for (size_t i = 0; i < MIN(sources.len, LOCAL_LIMIT); i++) {
		AUTO(content_release) struct content source = {0};
		struct span found;

		fileset_copy(&source, files, sources.items[i]);
		for (size_t at = 0; regex_next(declaration, buf_span(&source.bytes), &at, &found) > 0;)
			regex_all(&imports, found, "\"(.+?)\"");
	}
	strvec_sort(&imports);
	for (size_t i = 0; i < imports.len; i++) {
		if (i && streq(imports.items[i], imports.items[i - 1]))
			continue;
		for (AUTO_FREE char *name = xstrdup(imports.items[i]); *name;
		     name[path_folder(name).len] = '\0')
			local_add(needs, "", name);
	}
}

static void add_all(struct strvec *out, const char *folder, const struct strvec *paths)
{
	EACH(path, paths)
		local_add(out, folder, *path);
}

void go_read_links(struct project_links *out, struct fileset *files)
{
	AUTO_MODULE_FILE module = module_file_read(files, "", "go.mod");
	AUTO_MODULE_FILE work = module_file_read(files, "", "go.work");

	out->name = TAKE(module.name);
	out->needs = TAKE(module.required);
	add_all(&out->members, "", &work.used);
	add_all(&out->paths, "", &module.replacements);
	add_all(&out->paths, "", &work.replacements);
	if (out->name && (files->folder || work.used.len))
		add_imports(&out->needs, files);
}

/* A workspace's own line is at least that of each member, and the members' `toolchain` lines are ignored. */
void go_read_needs(struct stack_draft *draft)
{
	const char *name = fileset_has(draft->workspace, "go.work") ? "go.work" : "go.mod";
	AUTO_MODULE_FILE file = module_file_read(draft->workspace, "", name);

	local_require(draft, "go", ">=", file.go, draft->project->workspace, name);
	local_require(draft, "go", ">=", file.toolchain, draft->project->workspace, name);
}

void go_add_inputs(struct stack_draft *draft)
{
	const char *top = draft->project->workspace;
	AUTO_MODULE_FILE work = module_file_read(draft->tree, top, "go.work");
	AUTO_STRVEC modules = {0};

	local_add(&modules, top, "");
	add_all(&modules, top, &work.used);
	add_all(&modules, top, &work.replacements);
	for (size_t i = 0; i < modules.len; i++) {
		AUTO_MODULE_FILE module = module_file_read(draft->tree, modules.items[i], "go.mod");

		local_add_input(draft, modules.items[i], "go.mod");
		add_all(&modules, modules.items[i], &module.replacements);
	}
}

char *go_package_of(struct fileset *files, const char *path)
{
	AUTO_FREE char *root = fileset_nearest(files, path, "go.mod");
	AUTO_FREE char *module =
		root ? regex_first(local_read(files, root, "go.mod"), "^module\\s+\"?([^\\s\"]+)") : NULL;

	if (!module)
		return NULL;
	struct span below = span_skip(path_folder(path), strlen(root));

	return xformat("%s%s%.*s", module, below.len && !*root ? "/" : "", SPAN_ARGS(below));
}
