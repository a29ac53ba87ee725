/* project/declared/github.c: reads the jobs of GitHub's workflows. */
#include "project/declared/job.h"
#include "project/declared/matrix.h"
#include "project/declared/variables.h"
#include "project/declared/words.h"
#include "util/path.h"

#define WORKFLOWS "^\\.github/workflows/[^/\\n]*\\.ya?ml"
#define WORKFLOWS_MOST 200

/* Stands in a script for an expression that has no value here. No variable has this name. */
#define UNKNOWN "${unknown.}"

/* One job, with one combination of its matrix's values. */
struct scope {
	struct fileset *tree;
	struct jobs *jobs;
	struct job *job;
	const cJSON *workflow, *definition, *matrix;
	const cJSON *action; /* the composite action whose steps are being read, or NULL */
	const cJSON *call;   /* the step that uses it */
};

/* An action that installs a language, and its inputs for a version and for a file that holds one. */
static const struct installer {
	const char *action, *tool, *version, *file;
} installers[] = {
	{"setup-python", "python", "python-version", "python-version-file"},
	{"setup-uv", "python", "python-version"},
	{"setup-pdm", "python", "python-version"},
	{"setup-node", "nodejs", "node-version", "node-version-file"},
	{"setup-go", "go", "go-version", "go-version-file"},
	{"setup-java", "openjdk", "java-version", "java-version-file"},
	{"setup-bun", "bun", "bun-version", "bun-version-file"},
	{"rust-toolchain", "rust", "toolchain"},
	{"setup-rust-toolchain", "rust", "toolchain"},
	{"toolchain", "rust", "toolchain"},
};

static char *substitute(const struct scope *scope, const char *text, const char *unknown);

static const cJSON *member_at(const cJSON *json, struct span path)
{
	for (struct span key; json && span_next(&path, '.', &key);) {
		AUTO_FREE char *name = span_dup(key);

		json = cJSON_GetObjectItem(json, name);
	}
	return json;
}

static char *input_value(const struct scope *scope, struct span name)
{
	const cJSON *inputs =
		scope->action ? json_get(scope->action, "inputs")
			      : document_at(scope->workflow, STRINGS("on", "workflow_call", "inputs"));
	const char *given = cJSON_GetStringValue(member_at(json_get(scope->call, "with"), name));
	struct scope caller = *scope;

	caller.action = caller.call = NULL;
	return given ? substitute(&caller, given, NULL)
		     : xstrdup(json_text(member_at(inputs, name), "default"));
}

/* A literal, or a name such as matrix.python. NULL if its value is not known here. */
static char *term_value(const struct scope *scope, struct span term)
{
	if (term.len > 1 && span_starts(term, "'") &&
	    memchr(term.data + 1, '\'', term.len - 1) == &term.data[term.len - 1])
		return span_dup((struct span){term.data + 1, term.len - 2});
	if (span_is(term, "github.workspace"))
		return xstrdup(TREE_TOP);
	if (span_is(term, "runner.os"))
		return xstrdup("Linux");
	AUTO_FREE char *whole = span_dup(term);
	const char *port = strstr(whole, ".ports[");

	if (strpbrk(whole, " (=!&"))
		return NULL;
	if (span_starts(term, "job.services.") && port) {
		port += strcspn(port, "0123456789");
		return span_dup((struct span){port, strspn(port, "0123456789")});
	}
	if (span_eat(&term, "env."))
		return xstrdup(variables_get(&scope->job->facts.env, whole + strlen("env.")));
	if (span_eat(&term, "inputs."))
		return input_value(scope, term);
	if (!span_eat(&term, "matrix.") || !scope->matrix->child)
		return NULL;
	const cJSON *value = member_at(scope->matrix, term);
	const char *text = value ? value->valuestring : "";

	return text && !strstr(text, "${{") ? xstrdup(text) : NULL;
}

/* Only terms and `||` are understood. The last term stands in for those that are not known. */
static char *expression_value(const struct scope *scope, struct span expression)
{
	char *value = NULL;

	if (span_has(expression, span_of("&&")))
		return NULL;
	for (struct span term; (!value || !*value) && span_next(&expression, '|', &term);)
		if (term.len)
			replace(&value, term_value(scope, span_trim(term)));
	return value;
}

/* Spells out each ${{ }}. One that is not known becomes `unknown`, and if that is NULL, so is the result. */
static char *substitute(const struct scope *scope, const char *text, const char *unknown)
{
	AUTO_BUF out = {0};

	if (!text)
		return NULL;
	for (const char *open, *close; (open = strstr(text, "${{")) && (close = strstr(open, "}}"));
	     text = close + 2) {
		AUTO_FREE char *value =
			expression_value(scope, (struct span){open + 3, (size_t)(close - open - 3)});

		if ((!value && !unknown) || out.len > DECLARING_FILE_LIMIT)
			return NULL;
		buf_printf(&out, "%.*s%s", (int)(open - text), text, value ? value : unknown);
	}
	return xformat("%s%s", buf_text(&out), text);
}

static char *text_at(const struct scope *scope, const cJSON *json, const char *const *keys)
{
	return substitute(scope, document_text(json, keys), NULL);
}

/* Only one comparison of two known terms can rule a step out. */
static bool is_ruled_out(const struct scope *scope, const char *condition)
{
	struct span text = span_trim(span_of(condition));

	if (span_eat(&text, "${{") && span_ends(text, "}}"))
		text = span_trim(span_head(text, text.len - 2));
	const char *sign = text.len ? memchr(text.data, '=', text.len) : NULL;

	if (!sign || sign == text.data)
		return span_is(text, "false");
	bool wants_equal = sign[-1] != '!';
	size_t before = (size_t)(sign - text.data) - !wants_equal;
	AUTO_FREE char *left = term_value(scope, span_trim(span_head(text, before)));
	AUTO_FREE char *right = term_value(scope, span_trim(span_skip(text, before + 2)));

	return left && right && !strcasecmp(left, right) != wants_equal;
}

static void read_env(struct strvec *out, const struct scope *scope, const cJSON *owner)
{
	const cJSON *env = json_get(owner, "env");

	for (const cJSON *each = cJSON_IsObject(env) ? env->child : NULL; each; each = each->next) {
		AUTO_FREE char *value = substitute(scope, cJSON_IsNull(each) ? "" : each->valuestring, NULL);

		variables_set(out, each->string, value);
		if (!value)
			strvec_push(&scope->job->withheld, each->string);
	}
}

static char *image_of(const struct scope *scope, const cJSON *container)
{
	return substitute(scope,
			  cJSON_IsString(container) ? container->valuestring : json_text(container, "image"),
			  NULL);
}

static void read_service(const struct scope *scope, const cJSON *container)
{
	AUTO_FREE char *image = image_of(scope, container);
	AUTO_STRVEC env = {0};
	AUTO_STRVEC ports = {0};

	if (!image || !*image || !container->string)
		return;
	read_env(&env, scope, container);
	struct service *service = services_push_image(&scope->job->facts.services, image, container->string,
						      &env, scope->job->source);

	document_strings(&ports, service ? json_get(container, "ports") : NULL);
	EACH(port, &ports) {
		AUTO_FREE char *mapping = substitute(scope, *port, NULL);

		service_publish(service, mapping);
	}
}

/* A file with more than a version in it is a manifest, which is read for its own sake. */
static void read_versions(const struct scope *scope, const struct installer *installer, const cJSON *step,
			  const char *reference)
{
	AUTO_FREE char *given = text_at(scope, step, STRINGS("with", installer->version));
	AUTO_FREE char *named =
		installer->file ? text_at(scope, step, STRINGS("with", installer->file)) : NULL;
	AUTO_FREE char *path = given ? NULL : tree_path("", named);
	struct span versions = span_trim(path ? fileset_read(scope->tree, path) : span_of(given));

	scope->jobs->weight += versions.len;

	if (!given && streq(installer->tool, "rust") && starts_with(reference, "@1."))
		versions = span_of(reference + 1);
	if (path && (memchr(versions.data, '\n', versions.len) || memchr(versions.data, ' ', versions.len)))
		return;
	for (struct span line; span_next_line(&versions, &line);) {
		AUTO_FREE char *version = span_dup(span_trim(line));

		if (*version && strlen(version) < 40)
			declare_version(&scope->job->facts, installer->tool, version,
					path ? path : scope->job->source, VERSION_TESTED);
	}
}

static void read_steps(const struct scope *scope, const cJSON *steps);

/* An action of the repository's own often holds the steps that several jobs share. */
static void read_own_action(const struct scope *scope, const cJSON *step, const char *folder)
{
	struct scope inner = *scope;

	inner.call = step;
	for (const char *const *name = STRINGS("action.yml", "action.yaml"); *name && !inner.action; name++) {
		AUTO_FREE char *file = xformat("%s/%s", folder, *name);
		AUTO_FREE char *path = tree_path("", file);

		inner.action = declaring_document(scope->tree, path);
		scope->jobs->weight += path ? fileset_read(scope->tree, path).len : 0;
	}
	if (!scope->action && inner.action && jobs_have_room(scope->jobs, inner.action))
		read_steps(&inner, document_at(inner.action, STRINGS("runs", "steps")));
}

static void read_action(const struct scope *scope, const cJSON *step, const char *uses)
{
	AUTO_FREE char *action = span_dup((struct span){uses, strcspn(uses, "@")});
	const struct service_kind *kind = service_kind_named(path_name(action));
	struct job *job = scope->job;

	if (starts_with(uses, "./"))
		read_own_action(scope, step, uses);
	else if (kind && !services_find(&job->facts.services, kind))
		services_push(&job->facts.services, kind, job->source);
	job->starts_compose |= name_has_word(path_name(action), "compose");
	for (size_t i = 0; i < COUNT(installers); i++)
		if (streq(path_name(action), installers[i].action))
			read_versions(scope, &installers[i], step, uses + strlen(action));
}

static char *folder_of(const struct scope *scope, const cJSON *step)
{
	const char *const *keys = STRINGS("defaults", "run", "working-directory");
	const char *written = json_text(step, "working-directory");

	if (!written && !scope->action)
		written = document_text(
			document_text(scope->definition, keys) ? scope->definition : scope->workflow, keys);
	AUTO_FREE char *folder = substitute(scope, written ? written : ".", NULL);

	return tree_path("", folder);
}

/* `echo NAME=value >>$GITHUB_ENV` sets a variable for the steps that follow. */
static void read_export(struct job *job, const struct ci_command *command)
{
	char *const *words = command->words.items;

	if (command->is_conditional || command->words.len < 3 || !streq(words[0], "echo") ||
	    !strstr(words[command->words.len - 1], "GITHUB_ENV") || !strchr(words[1], '='))
		return;
	AUTO_FREE char *name = variable_name(words[1]);

	variables_set(&job->facts.env, name, strpbrk(words[1], "$`") ? NULL : variable_value(words[1]));
}

static void read_run(const struct scope *scope, const cJSON *step)
{
	struct job *job = scope->job;
	AUTO_FREE char *text = substitute(scope, json_text(step, "run"), UNKNOWN);
	AUTO_FREE char *folder = folder_of(scope, step);
	AUTO_STRVEC own = {0};
	AUTO_STRVEC known = {0};
	size_t first = job->script.len;

	read_env(&own, scope, step);
	strvec_push_all(&known, strvec_strings(&job->facts.env));

	variables_set(&known, "GITHUB_WORKSPACE", TREE_TOP);
	ci_script_read(&job->script, text ? text : "", folder, &known, &own);
	for (size_t i = first; i < job->script.len; i++)
		read_export(job, &job->script.items[i]);
}

static void read_steps(const struct scope *scope, const cJSON *steps)
{
	const cJSON *step = NULL;

	cJSON_ArrayForEach(step, steps) {
		if (ci_script_is_full(&scope->job->script) || !jobs_have_room(scope->jobs, NULL))
			return;
		if (is_ruled_out(scope, json_text(step, "if")))
			continue;
		if (json_text(step, "uses"))
			read_action(scope, step, json_text(step, "uses"));
		else
			read_run(scope, step);
	}
}

static void read_triggers(struct job *job, const cJSON *triggers)
{
	AUTO_STRVEC names = {0};

	document_strings(&names, triggers);
	job->is_occasional = triggers != NULL;
	for (const char *const *event = STRINGS("push", "pull_request", "merge_group", "workflow_call");
	     *event; event++) {
		if (strvec_has(&names, *event) || cJSON_HasObjectItem(triggers, *event))
			job->is_occasional = false;
		document_strings(&job->filters, document_at(triggers, STRINGS(*event, "paths")));
	}
}

static void read_job(const struct scope *scope, const char *path)
{
	struct job *job = scope->job;
	const cJSON *definition = scope->definition, *services = json_get(definition, "services"),
		    *service = NULL;
	AUTO_FREE char *system = text_at(scope, definition, STRINGS("runs-on"));
	AUTO_FREE char *name = substitute(scope, json_text(definition, "name"), "");
	AUTO_FREE char *may_fail = text_at(scope, definition, STRINGS("continue-on-error"));

	if (name_has_word(system, "windows macos") || is_ruled_out(scope, json_text(definition, "if")))
		return;
	job->source = xstrdup(path);
	job->title = xformat("%s %s", definition->string, name ? name : "");
	job->chooses_sqlite = matrix_chooses_sqlite(scope->matrix);
	read_triggers(job, json_get(scope->workflow, "on"));
	job->is_occasional |= streq(may_fail, "true");
	read_env(&job->facts.env, scope, scope->workflow);
	read_env(&job->facts.env, scope, definition);
	read_env(&job->facts.env, scope, json_get(definition, "container"));
	AUTO_FREE char *image = image_of(scope, json_get(definition, "container"));

	declare_image(&job->facts, image, path);
	cJSON_ArrayForEach(service, services)
		read_service(scope, service);
	read_steps(scope, json_get(definition, "steps"));
	jobs_add(scope->jobs, job);
}

static void read_workflow(struct jobs *out, struct fileset *tree, const char *path)
{
	const cJSON *workflow = declaring_document(tree, path), *jobs = json_get(workflow, "jobs");

	for (const cJSON *definition = cJSON_IsObject(jobs) ? jobs->child : NULL;
	     definition && jobs_have_room(out, NULL); definition = definition->next) {
		AUTO_JSON *combinations =
			matrix_expand(document_at(definition, STRINGS("strategy", "matrix")));

		for (const cJSON *each = combinations->child; each && jobs_have_room(out, definition) &&
							      jobs_have_room(out, json_get(workflow, "env"));
		     each = each->next) {
			AUTO_JOB job = {0};

			read_job(&(struct scope){tree, out, &job, workflow, definition, each}, path);
		}
	}
}

void github_read_jobs(struct jobs *out, struct fileset *tree)
{
	AUTO_STRVEC paths = {0};

	fileset_find(&paths, tree, WORKFLOWS);
	for (size_t i = 0; i < MIN(paths.len, WORKFLOWS_MOST); i++)
		read_workflow(out, tree, paths.items[i]);
}
