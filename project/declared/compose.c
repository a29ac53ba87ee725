#include "project/declared/compose.h"

#include "project/declared/env_files.h"
#include "project/declared/job.h"
#include "project/declared/ownership.h"
#include "project/declared/variables.h"
#include "project/declared/words.h"
#include "util/path.h"
#include "util/regex.h"

#define SCRIPTS_FOLDER "/docker-entrypoint-initdb.d"
#define SCRIPTS_MOST 200
#define CONTAINERS_MOST 100

struct compose {
	struct fileset *tree;
	struct strvec *unmet;
	char *folder, *source; /* the second is the first of its files */
	cJSON *containers;     /* the `services` of all its files, merged */
	struct strvec known;   /* the variables that it may use */
};

static void compose_release(struct compose *compose)
{
	free(compose->folder);
	free(compose->source);
	json_release(&compose->containers);
	strvec_release(&compose->known);
}

/* Compose merges a list of variables with a mapping of them, so each list first becomes a mapping. */
static void map_environment(cJSON *container)
{
	AUTO_STRVEC variables = {0};

	if (!cJSON_IsArray(json_get(container, "environment")))
		return;
	document_strings(&variables, json_get(container, "environment"));
	cJSON_DeleteItemFromObjectCaseSensitive(container, "environment");
	cJSON *mapping = json_add_object(container, "environment");

	for (size_t i = 0; i < MIN(variables.len, VARIABLES_MOST); i++) {
		const char *variable = variables.items[i];
		AUTO_FREE char *name = variable_name(variable);

		json_add_text(mapping, name, strchr(variable, '=') ? variable_value(variable) : NULL);
	}
}

/* Merges the file of a variant, such as ".override", over the others. False if there is none. */
static bool add_variant(struct compose *compose, const char *folder, const char *variant)
{
	for (const char *const *form = STRINGS("compose%s.yaml", "compose%s.yml", "docker-compose%s.yaml",
					       "docker-compose%s.yml");
	     *form; form++) {
		AUTO_FREE char *name = xformat(*form, variant);
		AUTO_FREE char *path = tree_path(folder, name);
		const cJSON *document = declaring_document(compose->tree, path),
			    *written = json_get(document, "services");

		if (!document && fileset_has(compose->tree, path) &&
		    fileset_matches(compose->tree, path, "^services"))
			strvec_pushf(
				compose->unmet,
				"%s is not valid YAML of at most %zu KiB, so its services are not started",
				path, DECLARING_FILE_LIMIT / KIB);

		if (!cJSON_IsObject(written) || cJSON_GetArraySize(written) > CONTAINERS_MOST)
			continue;
		AUTO_JSON *containers = cJSON_Duplicate(written, true);

		for (cJSON *container = containers->child; container; container = container->next)
			map_environment(container);
		mapping_merge(compose->containers, containers);
		if (!compose->source)
			compose->source = TAKE(path);
		return true;
	}
	return false;
}

/* A file for tests counts beside the main one, and a file for development only in place of it. */
static bool open_folder(struct compose *compose, const char *folder)
{
	if (add_variant(compose, folder, ""))
		add_variant(compose, folder, ".override");
	for (const char *const *variant = STRINGS(".test", "-test", ".ci"); *variant; variant++)
		add_variant(compose, folder, *variant);
	for (const char *const *variant = STRINGS(".dev", "-dev", ".local"); *variant && !compose->source;
	     variant++)
		add_variant(compose, folder, *variant);
	if (compose->source)
		compose->folder = xstrdup(folder);
	return compose->source;
}

static bool open_nearest(struct compose *compose, const char *root)
{
	for (AUTO_FREE char *folder = xstrdup(root);; folder[path_folder(folder).len] = '\0') {
		for (const char *const *name =
			     STRINGS(".", "docker", "tests", "test", "infra", ".devcontainer");
		     *name; name++) {
			AUTO_FREE char *place = tree_path(folder, *name);

			if (open_folder(compose, place))
				return true;
		}
		if (!*folder)
			return false;
	}
}

/* Several settings are either a text or a mapping that holds it. */
static char *text_of(const struct compose *compose, const cJSON *json, const char *key)
{
	return variables_expand(cJSON_IsString(json) ? json->valuestring : json_text(json, key),
				&compose->known);
}

static void read_env_file(struct strvec *out, const struct compose *compose, const cJSON *entry)
{
	AUTO_FREE char *written = text_of(compose, entry, "path");
	AUTO_FREE char *path = tree_path(compose->folder, written);

	env_file_read(out, compose->tree, path);
}

static void read_env(struct strvec *out, const struct compose *compose, const cJSON *container)
{
	const cJSON *files = json_get(container, "env_file"), *variables = json_get(container, "environment");
	size_t count = 0;

	read_env_file(out, compose, files);
	for (const cJSON *each = cJSON_IsArray(files) ? files->child : NULL; each && count++ < 8;
	     each = each->next)
		read_env_file(out, compose, each);
	for (const cJSON *each = cJSON_IsObject(variables) ? variables->child : NULL; each;
	     each = each->next) {
		AUTO_FREE char *value = cJSON_IsNull(each)
						? xstrdup(variables_get(&compose->known, each->string))
						: variables_expand(each->valuestring, &compose->known);

		if (value)
			variables_set(out, each->string, value);
	}
}

/* A volume or a port in its short form, "outer:inner", whichever way it was written. */
static char *pair_of(const struct compose *compose, const cJSON *entry, const char *outer_key)
{
	if (cJSON_IsString(entry))
		return text_of(compose, entry, NULL);
	AUTO_FREE char *outer = text_of(compose, entry, outer_key);
	AUTO_FREE char *inner = text_of(compose, entry, "target");

	return outer && inner ? xformat("%s:%s", outer, inner) : NULL;
}

/* The path in the tree that a volume shows, if its place in the container starts with `inner`; else NULL. */
static char *volume_path(const struct compose *compose, const cJSON *volume, const char *inner)
{
	AUTO_FREE char *pair = pair_of(compose, volume, "source");
	char *colon = pair && *pair == '.' ? strchr(pair, ':') : NULL;

	if (!colon || !starts_with(colon + 1, inner))
		return NULL;
	*colon = '\0';
	return tree_path(compose->folder, pair);
}

static void add_scripts(struct service *service, const struct compose *compose, const cJSON *volume)
{
	AUTO_FREE char *place = volume_path(compose, volume, SCRIPTS_FOLDER);

	for (size_t i = 0; place && i < compose->tree->paths.len && service->scripts.len < SCRIPTS_MOST;
	     i++) {
		const char *path = compose->tree->paths.items[i];

		if (streq(path, place) || span_is(path_folder(path), place))
			strvec_push(&service->scripts, path);
	}
}

static void read_command(struct service *service, const struct compose *compose, const cJSON *command)
{
	AUTO_STRVEC written = {0};
	AUTO_BUF text = {0};
	AUTO_CI_SCRIPT script = {0};

	document_strings(&written, command);
	strvec_join(&text, &written, " ");
	AUTO_FREE char *expanded = variables_expand(buf_text(&text), &compose->known);

	ci_script_read(&script, expanded ? expanded : "", NULL, &compose->known, &(struct strvec){0});
	EACH(each, &script)
		service_read_command(service, &each->words);
}

static void read_server(struct services *out, const struct compose *compose, const cJSON *container,
			const char *image)
{
	const cJSON *ports = json_get(container, "ports"), *volumes = json_get(container, "volumes"),
		    *each = NULL;
	AUTO_STRVEC env = {0};

	read_env(&env, compose, container);
	struct service *service = services_push_image(out, image, container->string, &env, compose->source);

	if (!service)
		return;
	service_add_name(service, json_text(container, "container_name"));
	service_add_name(service, json_text(container, "hostname"));
	read_command(service, compose, json_get(container, "command"));
	cJSON_ArrayForEach(each, ports) {
		AUTO_FREE char *mapping = pair_of(compose, each, "published");

		service_publish(service, mapping);
	}
	cJSON_ArrayForEach(each, volumes)
		add_scripts(service, compose, each);
}

/* The folder that a container is built from, or NULL. */
static char *context_of(const struct compose *compose, const cJSON *container)
{
	const cJSON *build = json_get(container, "build");
	AUTO_FREE char *written = text_of(compose, build, "context");

	return build ? tree_path(compose->folder, written ? written : ".") : NULL;
}

/* The image that a container runs, or the first that it is built upon; or NULL. */
static char *image_of(const struct compose *compose, const cJSON *container)
{
	const char *name = document_text(container, STRINGS("build", "dockerfile"));
	AUTO_FREE char *context = context_of(compose, container);
	AUTO_FREE char *recipe = tree_path(context, name ? name : "Dockerfile");

	if (!recipe)
		return text_of(compose, container, "image");
	return regex_first(fileset_read(compose->tree, recipe), "(?i)^FROM +(?:--\\S+ +)*(\\S+)");
}

/* A container is the project's if it is built from the project's folder, or has that folder as a volume. */
static bool runs_project(const struct compose *compose, const cJSON *container, const struct project *project)
{
	const cJSON *volumes = json_get(container, "volumes"), *each = NULL;
	AUTO_FREE char *context = context_of(compose, container);
	AUTO_FREE char *recipe = tree_path(context, document_text(container, STRINGS("build", "dockerfile")));

	if (recipe && *project->root && project_owns(project, recipe))
		return true;
	if (context)
		return streq(context, project->root) && (!recipe || project_owns(project, recipe));
	cJSON_ArrayForEach(each, volumes) {
		AUTO_FREE char *path = volume_path(compose, each, "/");

		if (streq(path, project->root))
			return true;
	}
	return false;
}

void compose_read(struct declarations *out, const struct stack_draft *draft)
{
	AUTO(compose_release)
	struct compose compose = {draft->tree, &draft->stack->unmet, .containers = cJSON_CreateObject()};
	bool has_own = false;

	if (!open_nearest(&compose, draft->project->root))
		return;
	AUTO_FREE char *beside = tree_path(compose.folder, ".env");

	env_file_read(&compose.known, draft->tree, ".env");
	env_file_read(&compose.known, draft->tree, beside);
	for (const cJSON *container = compose.containers->child; container; container = container->next) {
		AUTO_FREE char *image = image_of(&compose, container);

		if (service_kind_named(image)) {
			read_server(&out->services, &compose, container, image);
		} else if (runs_project(&compose, container, draft->project)) {
			if (!has_own)
				read_env(&out->env, &compose, container);
			declare_image(out, image, compose.source);
			has_own = true;
		}
	}
}
