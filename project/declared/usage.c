#include "project/declared/usage.h"

#include "project/declared/ownership.h"
#include "project/declared/variables.h"
#include "project/declared/words.h"
#include "project/file_kind.h"
#include "project/language.h"
#include "util/regex.h"

#define SOURCES_MOST 2000
#define SOURCE_BYTES_MOST (16 * MIB)

/* Manifests in which all that is named gets installed, and those that may name more. */
#define PLAIN_MANIFESTS                                                                                      \
	"requirements.txt", "requirements/base.txt", "Pipfile", "go.mod", "Cargo.toml", "pom.xml",           \
		"build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs"
#define OTHER_MANIFESTS                                                                                      \
	"pyproject.toml", "setup.py", "setup.cfg", "requirements-dev.txt", "requirements-test.txt",          \
		"requirements/dev.txt", "prisma/schema.prisma"

#define ENV_LOADERS "(?:go)?dotenvy?|environs?|decouple|pydantic.settings|vite|next|laravel"

static struct regex *regex_of_names(const char *names)
{
	AUTO_FREE char *pattern = xformat("(?i)(?<![a-z0-9])(?:%s)(?![a-z0-9])", names);

	return regex_of(pattern);
}

static bool files_name(const struct stack_draft *draft, const char *folder, const char *const *files,
		       const struct regex *names)
{
	for (; *files; files++) {
		AUTO_FREE char *path = tree_path(folder, *files);

		if (path && fileset_has(draft->tree, path) &&
		    regex_matches(names, fileset_read(draft->tree, path)))
			return true;
	}
	return false;
}

/* Poetry lists optional packages among the others. */
static bool list_names(const cJSON *dependencies, const struct regex *names)
{
	const cJSON *each = NULL;

	cJSON_ArrayForEach(each, dependencies)
		if (!json_is_true(each, "optional") &&
		    regex_matches(names, span_of(each->string ? each->string : each->valuestring)))
			return true;
	return false;
}

bool usage_requires(const struct stack_draft *draft, const struct service_kind *kind)
{
	AUTO_REGEX *clients = regex_of_names(kind->clients);
	const cJSON *python = fileset_document(draft->files, "pyproject.toml");

	return list_names(document_at(python, STRINGS("project", "dependencies")), clients) ||
	       list_names(document_at(python, STRINGS("tool", "poetry", "dependencies")), clients) ||
	       list_names(json_get(fileset_document(draft->files, "package.json"), "dependencies"),
			  clients) ||
	       files_name(draft, draft->project->root, STRINGS(PLAIN_MANIFESTS), clients);
}

/*
 * A package.json's scripts and description are no dependencies, and a front end's may well name a database.
 */
static bool folder_names(const struct stack_draft *draft, const char *folder, const struct regex *names)
{
	AUTO_FREE char *path = tree_path(folder, "package.json");
	const cJSON *package = path ? fileset_document(draft->tree, path) : NULL;

	return list_names(json_get(package, "dependencies"), names) ||
	       list_names(json_get(package, "devDependencies"), names) ||
	       files_name(draft, folder, STRINGS(PLAIN_MANIFESTS, OTHER_MANIFESTS), names);
}

/*
 * A front end's tests may name the back end's variables, while a server in JavaScript needs a client library.
 */
static bool sources_name(const struct stack_draft *draft, const struct regex *names)
{
	bool skips_tests = draft->project->language == language_of("index.js");
	size_t count = 0, bytes = 0;

	EACH(path, &draft->tree->paths) {
		AUTO_CONTENT source = {0};

		if (!project_owns(draft->project, *path) || kind_of(*path) != KIND_SOURCE ||
		    (skips_tests && path_is_test(*path)))
			continue;
		fileset_copy(&source, draft->tree, *path);
		if (regex_matches(names, buf_span(&source.bytes)))
			return true;
		bytes += source.bytes.len;
		if (++count == SOURCES_MOST || bytes > SOURCE_BYTES_MOST)
			break;
	}
	return false;
}

bool usage_shows(const struct stack_draft *draft, const struct service *service)
{
	AUTO_REGEX *clients = regex_of_names(service->kind->clients);
	AUTO_BUF signs = {0};

	if (folder_names(draft, draft->project->root, clients))
		return true;
	EACH(folder, &draft->project->uses)
		if (folder_names(draft, *folder, clients))
			return true;
	buf_puts(&signs, service->kind->signs ? service->kind->signs : "(*FAIL)");
	EACH(variable, &service->variables)
		if (variable_is_name(*variable))
			buf_printf(&signs, "|%s", *variable);
	AUTO_REGEX *names = regex_of_names(signs.data);

	return sources_name(draft, names);
}

bool usage_loads_env_file(const struct stack_draft *draft)
{
	AUTO_REGEX *loaders = regex_of_names(ENV_LOADERS);

	return folder_names(draft, draft->project->root, loaders);
}
