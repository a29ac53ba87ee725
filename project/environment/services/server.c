#include "project/environment/services/server.h"

#include "project/declared/words.h"
#include "project/environment/conda.h"
#include "util/file.h"
#include "util/path.h"
#include "util/process.h"
#include "util/regex.h"
#include "util/root.h"

#define VERSIONED_POSTGRES "/usr/{lib/postgresql/*,pgsql-*}/bin/postgres"

static const struct server_source {
	const char *programs; /* the first is conda-forge's */
	const char *conda, *conda_client, *debian;
	long oldest; /* the first version that conda-forge has and the script can run */
} sources[] = {
	[SERVER_POSTGRES] = {"postgres", "postgresql", NULL, "postgresql", 12},
	[SERVER_MYSQL] = {"mysqld mariadbd", "mysql-server", "mysql-client", "mariadb-server", 8},
	[SERVER_REDIS] = {"redis-server valkey-server", "redis-server", NULL, "redis-server", 6},
};

static const struct extension extensions[] = {
	{"postgis", "postgis", "postgis", "postgis-3", true},
	{"pgvector", "vector", "pgvector", "pgvector"},
};

const struct extension *service_extension(const struct service *service)
{
	for (size_t i = 0; i < COUNT(extensions); i++)
		if (name_has_word(service->image, extensions[i].image))
			return &extensions[i];
	return NULL;
}

/* The major version in the path of a PostgreSQL that a distribution keeps beside others; else 0. */
static long version_in(const char *program)
{
	AUTO_FREE char *digits = regex_first(span_of(program), "(?:postgresql/|pgsql-)(\\d+)");

	return digits ? strtol(digits, NULL, 10) : 0;
}

static long wanted_version(const struct service *service)
{
	return service->version ? strtol(service->version, NULL, 10) : 0;
}

static bool has_extension(const struct system *system, const char *program, const struct extension *extension)
{
	AUTO_FREE char *prefix = toolchain_prefix(program);

	return system_has_any(
		system, "{/usr/share/postgresql/%ld,%s/share{,/postgresql,/pgsql}}/extension/%s.control",
		version_in(program), prefix ? prefix : "", extension->name);
}

/*
 * A link is followed unless it leads to another name, since Debian's redis-server acts by the name that it is
 * given.
 */
static void find_programs(struct strvec *out, const struct system *system, enum server server)
{
	for (struct span rest = span_of(sources[server].programs), word; span_next(&rest, ' ', &word);) {
		AUTO_FREE char *name = span_dup(word);
		AUTO_FREE char *found = system->root ? system_find_program(system, name) : process_find(name);
		AUTO_FREE char *real = found ? root_resolve(system->root, found) : NULL;

		if (real)
			strvec_push(out, word_is_among(span_of(path_name(real)), sources[server].programs)
						 ? real
						 : found);
	}
	if (server == SERVER_POSTGRES)
		root_glob(out, system->root, VERSIONED_POSTGRES);
}

/* The declared version is best, and then the newest. MariaDB and MySQL stand in for each other. */
static long merit(const char *program, const struct service *service)
{
	if (service->kind->server == SERVER_MYSQL)
		return ends_with(program, "/mariadbd") == name_has_word(service->image, "mariadb");
	long version = version_in(program);

	return version && version == wanted_version(service) ? LONG_MAX : version ? version : LONG_MAX - 1;
}

/* One outside /usr must be shown to the sandbox, with its libraries. */
static bool show(struct strvec *mounts, const struct stack_draft *draft, const char *program)
{
	AUTO_FREE char *prefix = toolchain_prefix(program);

	return path_is_within(program, "/usr") || (prefix && system_show(mounts, &draft->system, prefix));
}

char *server_installed(const struct stack_draft *draft, const struct service *service)
{
	const struct extension *extension = service_extension(service);
	const char *best = NULL;
	AUTO_STRVEC programs = {0};
	AUTO_STRVEC mounts = {0};

	find_programs(&programs, &draft->system, service->kind->server);
	EACH(program, &programs)
		if ((!extension || has_extension(&draft->system, *program, extension)) &&
		    show(&mounts, draft, *program) &&
		    (!best || merit(*program, service) > merit(best, service)))
			best = *program;
	return xstrdup(best);
}

/* MariaDB's versions are not MySQL's, and an extension is built for only some of PostgreSQL's. */
static char *take_from_conda(struct stack_draft *draft, const struct service *service)
{
	const struct server_source *source = &sources[service->kind->server];
	const struct extension *extension = service_extension(service);
	bool has_version = wanted_version(service) >= source->oldest &&
			   !name_has_word(service->image, "mariadb valkey") &&
			   (service->chosen || (!extension && service->kind->server != SERVER_REDIS));

	for (const char *const *name = STRINGS(source->conda, source->conda_client); *name; name++) {
		AUTO_FREE char *package =
			has_version ? xformat("%s=%s", *name, service->version) : xstrdup(*name);

		conda_require(draft, package, service->kind->title, source->debian);
	}
	if (extension)
		conda_require(draft, extension->conda, extension->name, NULL);
	return span_dup((struct span){source->programs, strcspn(source->programs, " ")});
}

/*
 * Tests may well pass without a service that the project declares, but not without one that .assay asks for.
 */
static void report_missing(struct stack_draft *draft, const struct service *service)
{
	const struct extension *extension = service_extension(service);
	AUTO_BUF text = {0};

	buf_printf(&text, "%s asks for %s", service->source, service->kind->title);
	if (extension)
		buf_printf(&text, " with %s", extension->image);
	buf_printf(&text, ", which is not installed; install the package %s",
		   sources[service->kind->server].debian);
	if (extension)
		buf_printf(&text, " with postgresql-VERSION-%s", extension->debian);
	buf_puts(&text, ", " CONDA_REMEDY);
	if (service->chosen && !draft->stack->problem)
		draft->stack->problem = buf_take(&text);
	else
		strvec_adopt(&draft->stack->unmet, buf_take(&text));
}

char *server_obtain(struct stack_draft *draft, const struct service *service)
{
	AUTO_FREE char *program = server_installed(draft, service);
	long version = version_in(program), wanted = wanted_version(service);
	bool is_other = version && wanted && version != wanted;

	if ((!program || (is_other && service->chosen)) && conda_is_available(draft))
		return take_from_conda(draft, service);
	if (!program) {
		report_missing(draft, service);
		return NULL;
	}
	if (is_other && (version < wanted || service->chosen))
		strvec_pushf(&draft->stack->unmet, "%s asks for %s %ld, but there is only %ld",
			     service->source, service->kind->title, wanted, version);
	show(&draft->stack->mounts, draft, program);
	return TAKE(program);
}
