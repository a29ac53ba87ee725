#include "sandbox/container/engine.h"

#include "util/cache.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/process.h"

#define ANSWER_SECONDS 60
#define DAY_SECONDS (24 * 3600)

const struct engine podman_engine = {"podman", "Podman", "podman"};
const struct engine docker_engine = {"docker", "Docker", "docker.io"};

/* How the names of the variables that a client gets begin. The first kind say which engine it reaches. */
static const char *const choosing_variables[] = {"DOCKER_", "CONTAINER", "PODMAN_", "STORAGE_", NULL};
static const char *const other_variables[] = {
	"PATH=",
	"HOME=",
	"USER=",
	"LOGNAME=",
	"TMPDIR=",
	"XDG_",
	"SSH_AUTH_SOCK=",
	"DBUS_SESSION_BUS_ADDRESS=",
	"http_proxy=",
	"https_proxy=",
	"no_proxy=",
	"HTTP_PROXY=",
	"HTTPS_PROXY=",
	"NO_PROXY=",
	NULL,
};

char *engine_find(const struct engine *engine, struct error *err)
{
	char *program = process_find(engine->program);

	if (!program)
		error_format(err, ERROR_FATAL, "%s is not installed; install the package %s", engine->program,
			     engine->package);
	return program;
}

int engine_check(const struct engine *engine, struct error *err)
{
	AUTO_FREE char *program = engine_find(engine, err);

	return program ? 0 : -1;
}

static void add_variables(struct strvec *out, const char *const *starts)
{
	for (; *starts; starts++)
		for (char **variable = environ; *variable; variable++)
			if (starts_with(*variable, *starts))
				strvec_push(out, *variable);
}

void engine_environment(struct strvec *out)
{
	add_variables(out, choosing_variables);
	add_variables(out, other_variables);
}

int engine_ask(struct buf *out, const struct engine *engine, const char *const *arguments,
	       const struct halt *halt, struct error *err)
{
	AUTO_STRVEC argv = {0};
	AUTO_STRVEC env = {0};

	strvec_push(&argv, engine->program);
	strvec_push_all(&argv, arguments);
	engine_environment(&env);
	return process_output(
		out, &(struct process){strvec_strings(&argv), strvec_strings(&env), .halt = halt}, err);
}

struct inquiry {
	const struct engine *engine;
	const struct halt *halt;
};

/* Podman's own client describes the machine in one way, and Docker's in another. */
static cJSON *facts_of(const cJSON *info, struct span version)
{
	const cJSON *host = json_get(info, "host");
	cJSON *facts = cJSON_CreateObject();
	AUTO_STRVEC controllers = {0};

	json_get_strings(&controllers, host, "cgroupControllers");
	json_add_number(facts, "memory", json_number(host, "memTotal", json_number(info, "MemTotal", 0)));
	json_add_number(facts, "processors", json_number(host, "cpus", json_number(info, "NCPU", 0)));
	json_add_text(facts, "kernel", host ? json_text(host, "kernel") : json_text(info, "KernelVersion"));
	json_add_bool(facts, "limits",
		      host ? strvec_has(&controllers, "memory") && strvec_has(&controllers, "pids")
			   : json_is_true(info, "MemoryLimit") && json_is_true(info, "PidsLimit"));
	json_add_bool(facts, "podman", host || span_has(version, span_of("Podman Engine")));
	return facts;
}

/* Unlike `info`, `version` fails in every client when there is no engine to answer. */
static int inquire(void *context, const char *draft, struct error *err)
{
	const struct inquiry *inquiry = context;
	struct halt limit = {.deadline = clock_seconds() + ANSWER_SECONDS, .parent = inquiry->halt};
	AUTO_FREE char *path = xformat("%s/facts", draft);
	AUTO_BUF version = {0};
	AUTO_BUF text = {0};
	AUTO_JSON *info = NULL;

	if (engine_ask(&version, inquiry->engine, STRINGS("version"), &limit, err) < 0 ||
	    engine_ask(&text, inquiry->engine, STRINGS("info", "--format", "{{json .}}"), &limit, err) < 0 ||
	    json_parse(&info, buf_span(&text), err) < 0) {
		if (halt_check(inquiry->halt, err) < 0)
			return -1;
		return error_set(err, ERROR_FATAL,
				 "%s does not answer: %s; start it, and check it with `%s info`",
				 inquiry->engine->title, err->message, inquiry->engine->program);
	}
	AUTO_JSON *facts = facts_of(info, buf_span(&version));

	return json_save(path, facts, err);
}

static char *facts_path(const struct engine *engine)
{
	AUTO_STRVEC names = {0};

	add_variables(&names, choosing_variables);
	strvec_pushf(&names, "%ld", (long)(time(NULL) / DAY_SECONDS));
	return cache_path("engines/%s/%s", engine->program, digest_of_all(strvec_strings(&names)).hex);
}

int engine_learn(struct engine_facts *out, const struct engine *engine, const struct halt *halt,
		 struct error *err)
{
	AUTO_FREE char *path = facts_path(engine);
	AUTO_FREE char *file = xformat("%s/facts", path);
	AUTO_CACHE_ENTRY entry = {0};
	AUTO_BUF text = {0};
	AUTO_JSON *facts = NULL;

	if (cache_obtain(&entry, path, inquire, &(struct inquiry){engine, halt}, halt, err) < 0)
		return -1;
	if (file_read(&text, file, MIB, err) < 0 || json_parse(&facts, buf_span(&text), err) < 0 ||
	    json_number(facts, "memory", 0) < 1 || !json_text(facts, "kernel")) {
		cache_discard(&entry);
		return error_set(err, ERROR_FATAL, "%s does not say what machine it runs on; check `%s info`",
				 engine->title, engine->program);
	}
	*out = (struct engine_facts){
		.memory = (size_t)json_number(facts, "memory", 0),
		.processors = (size_t)MAX(json_int(facts, "processors", 1), 1),
		.enforces_limits = json_is_true(facts, "limits"),
		.is_podman = json_is_true(facts, "podman"),
	};
	snprintf(out->kernel, sizeof(out->kernel), "%s", json_text(facts, "kernel"));
	return 0;
}

void engine_forget(const struct engine *engine)
{
	AUTO_FREE char *path = facts_path(engine);
	AUTO(cache_discard) struct cache_entry entry = {0};

	cache_hold(&entry, path);
}

int engine_check_afresh(const struct engine *engine, const struct halt *halt, struct error *err)
{
	engine_forget(engine);
	return engine_check(engine, err) < 0 ? -1
					     : engine_learn(&(struct engine_facts){0}, engine, halt, err);
}
