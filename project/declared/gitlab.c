/* project/declared/gitlab.c: reads the jobs of GitLab's CI file. */
#include "project/declared/job.h"
#include "project/declared/matrix.h"
#include "project/declared/variables.h"
#include "project/declared/words.h"

#define CI_FILE ".gitlab-ci.yml"
#define INCLUDES_MOST 50
#define EXTENDS_DEPTH 10

static void add_includes(struct strvec *paths, const cJSON *include)
{
	const char *written = cJSON_IsString(include) ? include->valuestring : json_text(include, "local");
	AUTO_FREE char *path = written ? tree_path("", written + (*written == '/')) : NULL;

	if (path && paths->len < INCLUDES_MOST && !strvec_has(paths, path))
		strvec_adopt(paths, TAKE(path));
	for (const cJSON *each = cJSON_IsArray(include) ? include->child : NULL; each; each = each->next)
		add_includes(paths, each);
}

/* The file, over the files of the repository that it includes. */
static cJSON *read_pipeline(struct jobs *jobs, struct fileset *tree)
{
	cJSON *pipeline = cJSON_CreateObject();
	AUTO_STRVEC paths = {0};

	strvec_push(&paths, CI_FILE);
	for (size_t i = 0; i < paths.len; i++)
		add_includes(&paths, json_get(declaring_document(tree, paths.items[i]), "include"));
	for (size_t i = paths.len; i--;) {
		const cJSON *document = declaring_document(tree, paths.items[i]);

		if (jobs_have_room(jobs, document))
			mapping_merge(pipeline, document);
	}
	return pipeline;
}

static void inherit(cJSON *out, struct jobs *jobs, const cJSON *pipeline, const cJSON *definition, int depth)
{
	AUTO_STRVEC parents = {0};

	if (!definition || depth > EXTENDS_DEPTH || !jobs_have_room(jobs, definition))
		return;
	document_strings(&parents, json_get(definition, "extends"));
	EACH(parent, &parents)
		inherit(out, jobs, pipeline, json_get(pipeline, *parent), depth + 1);
	mapping_merge(out, definition);
}

/* What a job does not say comes from `default`, or from the top of the file. */
static const cJSON *setting(const cJSON *pipeline, const cJSON *definition, const char *key)
{
	const cJSON *own = json_get(definition, key),
		    *fallback = document_at(pipeline, STRINGS("default", key));

	return own ? own : fallback ? fallback : json_get(pipeline, key);
}

/* Several settings are either a text or a mapping that holds it. */
static const char *text_or_member(const cJSON *json, const char *key)
{
	return cJSON_IsString(json) ? json->valuestring : json_text(json, key);
}

static void set_unexpanded(struct strvec *out, const cJSON *variables)
{
	for (const cJSON *each = cJSON_IsObject(variables) ? variables->child : NULL; each; each = each->next)
		variables_set(out, each->string, text_or_member(each, "value"));
}

/* A variable may use one that stands after it, so a few passes are made. */
static void expand_all(struct job *job, const struct strvec *written)
{
	variables_set(&job->facts.env, "CI_PROJECT_DIR", TREE_TOP);
	for (int pass = 3; pass--;)
		EACH(variable, written) {
			AUTO_FREE char *name = variable_name(*variable);
			AUTO_FREE char *value = variables_expand(variable_value(*variable), &job->facts.env);

			variables_set(&job->facts.env, name, value);
			if (!value && !pass)
				strvec_push(&job->withheld, name);
		}
}

/* A service has the job's variables. Its host is named after its image, and by any aliases. */
static void read_service(struct job *job, const cJSON *container)
{
	AUTO_FREE char *image = variables_expand(text_or_member(container, "name"), &job->facts.env);
	AUTO_STRVEC env = {0};
	AUTO_STRVEC command = {0};

	if (!image)
		return;
	AUTO_FREE char *host = span_dup((struct span){image, strcspn(image, ":@")});

	for (char *slash; (slash = strchr(host, '/'));)
		*slash = '-';
	strvec_push_all(&env, strvec_strings(&job->facts.env));
	set_unexpanded(&env, json_get(container, "variables"));
	struct service *service = services_push_image(&job->facts.services, image, host, &env, job->source);

	if (!service)
		return;
	for (struct span rest = span_of(json_text(container, "alias")), alias;
	     span_next(&rest, ',', &alias);) {
		AUTO_FREE char *name = span_dup(span_trim(alias));

		service_add_name(service, name);
	}
	document_strings(&command, json_get(container, "command"));
	service_read_command(service, &command);
}

static void add_lines(struct buf *out, const cJSON *script)
{
	if (cJSON_IsString(script))
		buf_printf(out, "%s\n", script->valuestring);
	for (const cJSON *each = cJSON_IsArray(script) ? script->child : NULL; each; each = each->next)
		add_lines(out, each);
}

static void add_filters(struct strvec *out, const cJSON *rule)
{
	const cJSON *changes = json_get(rule, "changes");

	document_strings(out, cJSON_IsObject(changes) ? json_get(changes, "paths") : changes);
}

static void read_job(struct job *job, const cJSON *pipeline, const cJSON *definition,
		     const cJSON *combination)
{
	const cJSON *services = setting(pipeline, definition, "services"),
		    *rules = json_get(definition, "rules");
	const cJSON *each = NULL;
	AUTO_STRVEC written = {0};
	AUTO_BUF script = {0};

	job->chooses_sqlite = matrix_chooses_sqlite(combination);
	job->is_occasional = streq(json_text(definition, "when"), "manual") ||
			     streq(json_text(definition, "allow_failure"), "true");
	set_unexpanded(&written, json_get(pipeline, "variables"));
	set_unexpanded(&written, json_get(definition, "variables"));
	set_unexpanded(&written, combination);
	expand_all(job, &written);
	AUTO_FREE char *image = variables_expand(
		text_or_member(setting(pipeline, definition, "image"), "name"), &job->facts.env);

	declare_image(&job->facts, image, job->source);
	cJSON_ArrayForEach(each, services)
		read_service(job, each);
	add_filters(&job->filters, json_get(definition, "only"));
	cJSON_ArrayForEach(each, rules)
		add_filters(&job->filters, each);
	add_lines(&script, setting(pipeline, definition, "before_script"));
	add_lines(&script, json_get(definition, "script"));
	ci_script_read(&job->script, buf_text(&script), "", &job->facts.env, &(struct strvec){0});
}

static void read_definition(struct jobs *out, const cJSON *pipeline, const cJSON *written)
{
	AUTO_JSON *definition = cJSON_CreateObject();

	inherit(definition, out, pipeline, written, 0);
	const cJSON *matrices = document_at(definition, STRINGS("parallel", "matrix"));
	const cJSON *matrix = matrices ? matrices->child : NULL;
	const char *stage = json_text(definition, "stage");

	if (!json_get(definition, "script"))
		return;
	do {
		AUTO_JSON *combinations = matrix_expand(matrix);

		for (const cJSON *each = combinations->child;
		     each && jobs_have_room(out, definition) &&
		     jobs_have_room(out, json_get(pipeline, "variables"));
		     each = each->next) {
			/* The stage called "test" holds linters too, so it says nothing of the job. */
			AUTO_JOB job = {xstrdup(CI_FILE),
					xformat("%s %s", written->string,
						stage && !streq(stage, "test") ? stage : "")};

			read_job(&job, pipeline, definition, each);
			jobs_add(out, &job);
		}
	} while (matrix && (matrix = matrix->next) && jobs_have_room(out, NULL));
}

void gitlab_read_jobs(struct jobs *out, struct fileset *tree)
{
	AUTO_JSON *pipeline = read_pipeline(out, tree);

	for (const cJSON *each = pipeline->child; each; each = each->next)
		if (*each->string != '.' && cJSON_IsObject(each))
			read_definition(out, pipeline, each);
}
