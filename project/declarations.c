#include "project/declarations.h"

#include "project/declared/compose.h"
#include "project/declared/connect.h"
#include "project/declared/devcontainer.h"
#include "project/declared/env_files.h"
#include "project/declared/exported.h"
#include "project/declared/ownership.h"
#include "project/declared/usage.h"
#include "project/declared/variables.h"
#include "project/declared/words.h"
#include "project/environment/services.h"
#include "util/regex.h"

#define TESTED_VERSIONS_MOST 64

/* A job that fits the project. `job` is NULL if there is none. */
struct candidate {
	struct job *job;
	struct ownership ownership;
};

/* All that the repository's files say, before it is decided what is the project's. */
struct sources {
	struct jobs jobs;
	struct candidate chosen;
	struct strvec job_env; /* what the chosen job gives its tests */
	struct declarations compose;
	struct env_files files;
	struct services unused;	    /* declared, but with no sign that the project uses them */
	bool services_are_optional; /* the chosen job has none, and passes */
};

void declarations_release(struct declarations *declarations)
{
	EACH(version, &declarations->versions) {
		free(version->tool);
		free(version->range);
		free(version->source);
	}
	array_release(&declarations->versions);
	strvec_release(&declarations->packages);
	strvec_release(&declarations->env);
	services_release(&declarations->services);
	buf_release(&declarations->provision);
	replace(&declarations->image, NULL);
	replace(&declarations->image_source, NULL);
}

static void sources_release(struct sources *sources)
{
	jobs_release(&sources->jobs);
	strvec_release(&sources->job_env);
	declarations_release(&sources->compose);
	env_files_release(&sources->files);
	services_release(&sources->unused);
}

void declare_version(struct declarations *declarations, const char *tool, const char *range,
		     const char *source, enum version_weight weight)
{
	if (weight == VERSION_TESTED && declarations->versions.len >= TESTED_VERSIONS_MOST)
		return;
	EACH(version, &declarations->versions)
		if (version->weight == weight && streq(version->tool, tool) && streq(version->range, range))
			return;
	*PUSH(&declarations->versions) =
		(struct declared_version){xstrdup(tool), xstrdup(range), xstrdup(source), weight};
}

void declare_image_name(struct declarations *declarations, const char *image, const char *source)
{
	if (declarations->image || !image)
		return;
	declarations->image = xstrdup(image);
	declarations->image_source = xstrdup(source);
}

static void add_versions(struct declarations *out, const struct declarations *from)
{
	EACH(version, &from->versions)
		declare_version(out, version->tool, version->range, version->source, version->weight);
}

static bool has_services(const struct job *job)
{
	return job->facts.services.len || job->starts_compose;
}

static size_t count_libraries(const struct job *job)
{
	size_t count = 0;

	EACH(package, &job->facts.packages)
		count += ends_with(*package, "-dev");
	return count;
}

/*
 * The job with the fewest variables of its own is the most ordinary. A job that only builds tells of
 * packages.
 */
static bool is_better(const struct candidate *a, const struct candidate *b)
{
	if (!b->job)
		return true;
	if (!a->ownership.test)
		return count_libraries(a->job) > count_libraries(b->job);
	if (a->job->chooses_sqlite != b->job->chooses_sqlite)
		return a->job->chooses_sqlite;
	return !has_services(a->job) && a->job->facts.env.len + a->ownership.test->env.len <
						b->job->facts.env.len + b->ownership.test->env.len;
}

/*
 * Some tests pass without the service. It is worth starting only if the project's client and a server are
 * there.
 */
static bool is_worth_starting(const struct stack_draft *draft, const struct service *service)
{
	return service->kind && service->kind->server && usage_requires(draft, service->kind) &&
	       service_is_available(draft, service);
}

static bool are_worth_starting(const struct stack_draft *draft, const struct services *services)
{
	EACH(service, services)
		if (!is_worth_starting(draft, service))
			return false;
	return services->len;
}

/* Versions come from all the jobs that fit best, as alternatives. The other facts come from one of them. */
static struct candidate choose_job(struct stack_draft *draft, const struct jobs *jobs)
{
	AUTO(array_release) ARRAY(struct candidate) candidates = {0};
	struct candidate plain = {0}, served = {0};
	enum fit best = FIT_BUILDS;

	EACH(job, jobs) {
		struct candidate *candidate = PUSH(&candidates);

		*candidate = (struct candidate){job, ownership_of(job, draft)};
		best = MAX(best, candidate->ownership.fit);
	}
	EACH(candidate, &candidates) {
		struct candidate *slot = has_services(candidate->job) ? &served : &plain;

		if (candidate->ownership.fit != best)
			continue;
		add_versions(&draft->declared, &candidate->job->facts);
		if (is_better(candidate, slot))
			*slot = *candidate;
	}
	if (!plain.job || !served.job)
		return plain.job ? plain : served;
	return !plain.job->chooses_sqlite && are_worth_starting(draft, &served.job->facts.services) ? served
												    : plain;
}

/* A variable that needs one of CI's secrets takes the value of the example, if that has one. */
static void read_job_env(struct sources *sources, const char *top)
{
	const struct job *job = sources->chosen.job;
	AUTO_STRVEC env = {0};

	EACH(name, &job->withheld) {
		const char *example = variables_get(&sources->files.examples, *name);

		if (example && !variable_is_placeholder(*name, example) &&
		    !variable_is_address(*name, example))
			variables_set(&env, *name, example);
	}
	variables_set_all(&env, &job->facts.env);
	if (sources->chosen.ownership.test)
		variables_set_all(&env, &sources->chosen.ownership.test->env);
	EACH(variable, &env) {
		const char *mark = strstr(*variable, TREE_TOP);

		if (mark)
			strvec_pushf(&sources->job_env, "%.*s%s%s", (int)(mark - *variable), *variable, top,
				     mark + strlen(TREE_TOP));
		else
			strvec_push(&sources->job_env, *variable);
	}
}

/* Whether the job's tests pass with only what the job itself says. */
static bool job_suffices(const struct sources *sources)
{
	const struct candidate *chosen = &sources->chosen;

	return chosen->job && !chosen->ownership.is_opaque && !chosen->job->starts_compose &&
	       chosen->ownership.fit > FIT_RARELY;
}

static bool job_uses_sqlite(const struct sources *sources)
{
	EACH(variable, &sources->job_env)
		if (name_has_word(variable_value(*variable), "sqlite sqlite3"))
			return true;
	return sources->chosen.job && sources->chosen.job->chooses_sqlite;
}

/* Notes in each service the variables that hold its address. */
static void find_variables(struct services *services, const struct strvec *env)
{
	AUTO_ADDRESSES addresses = {0};

	addresses_find(&addresses, env);
	EACH(address, &addresses) {
		struct service *service = services_at(services, address);

		if (service && address_variable(address))
			strvec_push(&service->variables, address_variable(address));
	}
}

/* The services of the job, if it has any; else those of the compose file and of the .env files. */
static void choose_services(struct stack_draft *draft, struct sources *sources, const struct strvec *env)
{
	struct services *services = &draft->declared.services;
	const struct candidate *chosen = &sources->chosen;
	bool from_job = chosen->job && chosen->job->facts.services.len;

	sources->services_are_optional = !from_job && job_suffices(sources);
	*services = from_job ? TAKE(chosen->job->facts.services) : TAKE(sources->compose.services);
	if (!from_job && !services->len) {
		services_imply(services, &sources->files.committed, sources->files.source);
		services_imply(services, &sources->files.examples, sources->files.source);
	}
	find_variables(services, env);
	for (size_t i = services->len; i--;) {
		struct service *service = &services->items[i];
		bool is_wanted = from_job && !chosen->ownership.is_shared;

		if (sources->services_are_optional)
			is_wanted = !job_uses_sqlite(sources) && is_worth_starting(draft, service);
		else if (!is_wanted && service->kind)
			is_wanted = usage_shows(draft, service);
		strvec_release(&service->variables);
		if (is_wanted)
			continue;
		*PUSH(&sources->unused) = TAKE(*service);
		services_remove(services, service);
	}
}

/* `text` is a name, a name and a version such as "postgres=16", or a URL. */
static void choose_service(struct stack_draft *draft, struct services *declared, const char *text)
{
	AUTO_ADDRESS address = {0};
	AUTO_FREE char *name =
		address_parse(&address, text) ? NULL : regex_first(span_of(text), "\\A[\\w/-]+");
	const struct service_kind *kind = name ? service_kind_named(name) : address.kind;
	struct services *services = &draft->declared.services;
	struct service *service = kind ? services_find(services, kind) : NULL;
	struct service *spare = kind ? services_find(declared, kind) : NULL;

	if (!kind && !draft->stack->problem)
		draft->stack->problem = xformat(
			"'%.60s' in .assay is no service that assay knows; use postgres, mysql, mariadb or redis",
			name ? name : text);
	if (!kind || (!service && !(service = services_push(services, kind, ".assay"))))
		return;
	if (spare && !service->image) {
		service_release(service);
		*service = TAKE(*spare);
	}
	service->chosen = true;
	replace(&service->source, xstrdup(".assay"));
	if (name && (!service->image || !name_has_word(name, "postgres postgresql")))
		replace(&service->image, xstrdup(name));
	replace(&service->version, name ? regex_first(span_of(text), "\\A[\\w/-]+ *[=:@] *(\\d+)") : NULL);
	if (!name && kind->server) {
		service_take_login(service, &address);
		service->port = address.port ? address.port : kind->port;
		service->port_is_chosen = true;
	}
}

/* The services in .assay are added to the declared ones, and "none" or an empty one removes those. */
static void add_chosen_services(struct stack_draft *draft, struct sources *sources)
{
	for (const char *const *text = draft->overrides->services; text && *text; text++)
		if (!**text || streq(*text, "none"))
			services_release(&draft->declared.services);
		else
			choose_service(draft, &sources->unused, *text);
}

static bool is_not_address(const char *name, const char *value)
{
	return !variable_is_address(name, value);
}

static bool is_empty(const char *name, const char *value)
{
	(void)name;
	return !*value;
}

static bool job_makes_env_file(const struct job *job)
{
	for (size_t i = 0; job && i < job->script.len; i++) {
		const struct strvec *words = &job->script.items[i].words;

		if (word_is_among(span_of(words->items[0]), "cp mv ln") &&
		    strstr(words->items[words->len - 1], ".env"))
			return true;
	}
	return false;
}

/*
 * Adds what the .env files and the compose file say. They are written for running the application, so they
 * count only as far as CI does not show that tests pass without them.
 */
static void add_application_env(struct stack_draft *draft, struct sources *sources,
				struct strvec *application)
{
	const struct job *job = sources->chosen.job;
	bool is_served = draft->declared.services.len, makes_file = job_makes_env_file(job);
	bool passes_without = job_suffices(sources) && !makes_file;

	if (passes_without && !is_served)
		return;
	if (passes_without && sources->services_are_optional)
		variables_drop(application, is_not_address);
	else
		env_files_provide(draft);
	if (!is_served && (makes_file || usage_loads_env_file(draft)))
		return;
	if (!is_served) {
		EACH(variable, &sources->files.committed) {
			AUTO_FREE char *name = variable_name(*variable);

			if (streq(variables_get(application, name), variable_value(*variable)) &&
			    !variables_get(&sources->compose.env, name))
				variables_set(application, name, NULL);
		}
		variables_drop(application, variable_is_address);
	}
	variables_drop(application, is_served ? is_empty : variable_is_placeholder);
	variables_drop(application, variable_is_for_deployment);
	variables_set_all(&draft->declared.env, application);
}

/* The job that tests the project knows best, and any other job least. */
static void choose_image(struct stack_draft *draft, const struct sources *sources)
{
	const struct job *chosen = sources->chosen.job;

	if (chosen)
		declare_image_name(&draft->declared, chosen->facts.image, chosen->source);
	devcontainer_read(&draft->declared, draft->tree);
	EACH(job, &sources->jobs)
		if (!job->is_occasional)
			declare_image_name(&draft->declared, job->facts.image, job->source);
}

void declarations_read(struct stack_draft *draft)
{
	struct declarations *declared = &draft->declared;
	AUTO(sources_release) struct sources sources = {0};
	AUTO_STRVEC application = {0};
	AUTO_STRVEC all = {0};
	AUTO_STRVEC chosen = {0};

	github_read_jobs(&sources.jobs, draft->tree);
	gitlab_read_jobs(&sources.jobs, draft->tree);
	compose_read(&sources.compose, draft);
	env_files_read(&sources.files, draft);
	sources.chosen = choose_job(draft, &sources.jobs);
	choose_image(draft, &sources);
	if (sources.chosen.job)
		strvec_push_all(&declared->packages, strvec_strings(&sources.chosen.job->facts.packages));
	if (sources.chosen.job && sources.chosen.ownership.is_for_tests)
		read_job_env(&sources, draft->top);
	if (!declared->versions.len)
		add_versions(declared, &sources.compose);
	strvec_push_all(&chosen, draft->overrides->env);

	variables_drop(&sources.files.examples, is_empty);
	variables_set_all(&application, &sources.compose.env);
	variables_set_all(&application, &sources.files.committed);
	variables_set_all(&application, &sources.files.examples);
	variables_set_all(&all, &application);
	variables_set_all(&all, &sources.job_env);
	variables_set_all(&all, &chosen);
	choose_services(draft, &sources, &all);
	add_chosen_services(draft, &sources);

	add_application_env(draft, &sources, &application);
	if (sources.unused.len && !declared->services.len && !sources.services_are_optional)
		variables_drop(&sources.job_env, variable_is_address);
	variables_set_all(&declared->env, &sources.job_env);
	variables_drop(&declared->env, variable_is_reserved);
	variables_limit(&declared->env);
	EACH(variable, &chosen) {
		AUTO_FREE char *name = variable_name(*variable);

		variables_set(&declared->env, name, NULL);
		strvec_push(&declared->env, *variable);
	}
	services_connect(&declared->services, &declared->env, &chosen);
}
