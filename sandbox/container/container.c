#include "sandbox/container/container.h"

#include "sandbox/container/courier.h"
#include "sandbox/image/image.h"
#include "sandbox/kind.h"
#include "sandbox/program.h"
#include "util/hash.h"

#define START_SECONDS 120
#define NOBODY "65534:65534"
#define OWN_PROCESSES 64 /* for the guest itself and the jobs' supervisors */
#define PROGRAM CONTAINER_SCRATCH "/assay-guest"

/* docs/security.md gives the reason for each. */
static const char *const confinement[] = {
	"--network=none",
	"--cap-drop=ALL",
	("--user=" NOBODY),
	"--read-only",
	"--security-opt=no-new-privileges",
	"--security-opt=apparmor=unconfined",
	"--security-opt=label=disable",
	NULL,
};

/* The stream is binary and may hold secrets, so no key may detach it and no log keep it. */
static const char *const plumbing[] = {
	"--rm",
	"--interactive",
	"--pull=never",
	"--log-driver=none",
	"--detach-keys=",
	"--no-healthcheck",
	"--stop-signal=SIGKILL",
	"--workdir=/",
	("--hostname=" GUEST_HOST_NAME),
	("--tmpfs=" CONTAINER_SCRATCH ":exec,mode=1777"),
	"--entrypoint=/bin/bash",
	NULL,
};

int podman_check(struct error *err)
{
	return engine_check(&podman_engine, err);
}

int docker_check(struct error *err)
{
	return engine_check(&docker_engine, err);
}

/* Backstops: above what the supervisors allow all the jobs together, since those explain what they stop. */
static void add_limits(struct boot *boot)
{
	size_t processes = boot->config.limits.processes * 5 / 4 * (boot->slots + 1) + OWN_PROCESSES;

	strvec_pushf(&boot->launch.argv, "--memory=%zu", boot->memory);
	strvec_pushf(&boot->launch.argv, "--memory-swap=%zu", boot->memory);
	strvec_pushf(&boot->launch.argv, "--pids-limit=%zu", processes);
}

/* The guest makes namespaces and mounts /proc in them. Podman's own filter allows that, and Docker's not. */
static void allow_namespaces(struct strvec *argv, const struct engine_facts *facts)
{
	if (facts->is_podman)
		strvec_push(argv, "--security-opt=unmask=/proc/*");
	else
		strvec_push_all(argv, STRINGS("--security-opt=systempaths=unconfined",
					      "--security-opt=seccomp=unconfined"));
}

/* The guest program is the first thing on the stream. With -p, bash reads no file that the image names. */
static void add_command(struct strvec *argv, const char *image, bool spills)
{
	/* A volume without a name lies on the engine's own disk, and goes with the container. */
	if (spills)
		strvec_push(argv, "--volume=/tmp");
	strvec_push_all(argv, STRINGS(image, "-p", "-c"));
	strvec_pushf(argv,
		     "PATH=/usr/bin:/bin:$PATH; head -c %zu >" PROGRAM " && chmod 500 " PROGRAM
		     " && exec -c " PROGRAM " " GUEST_IN_CONTAINER "%s",
		     guest_program().len, spills ? " " GUEST_SPILLS : "");
}

static int prepare_launch(struct boot *boot, const struct engine *engine, const struct engine_facts *facts,
			  const struct boot_plan *plan, struct error *err)
{
	struct launch *launch = &boot->launch;
	AUTO_FREE char *program = engine_find(engine, err);
	AUTO_FREE char *name = xformat("assay-%.16s", digest_random().hex);

	if (!program)
		return -1;
	strvec_push_all(&launch->argv, STRINGS(program, "run", "--name", name));
	strvec_push_all(&launch->argv, plumbing);
	strvec_push_all(&launch->argv, confinement);
	allow_namespaces(&launch->argv, facts);
	add_limits(boot);
	/* As under bubblewrap, an overlay cannot keep its changes in memory before Linux 6.6. */
	add_command(&launch->argv, plan->options->image->in_engine,
		    plan->options->spill || strverscmp(facts->kernel, "6.6") < 0);
	strvec_push_all(&launch->remover, STRINGS(program, "rm", "--force", "--volumes", name));
	engine_environment(&launch->env);
	return 0;
}

static int start(struct boot *out, const struct engine *engine, const struct engine_facts *facts,
		 const struct boot_plan *plan, struct error *err)
{
	AUTO_BOOT boot = boot_prepare(plan, facts->memory * 3 / 4);
	const struct sandbox_options *options = plan->options;

	boot.slots = MAX(facts->processors, 2);
	if (prepare_launch(&boot, engine, facts, plan, err) < 0)
		return -1;
	boot.courier = courier_start(&boot.launch, options, boot.memory / 2);
	if (boot_launch(&boot, err) < 0 || courier_send_plan(boot.courier, boot.link, plan, err) < 0 ||
	    boot_configure(&boot, plan, START_SECONDS, err) < 0)
		return -1;
	if (!facts->enforces_limits)
		observer_notice(
			options->observer,
			"%s cannot limit a container's memory and processes here, so only assay's own "
			"checks do; give it cgroups version 2 with the memory and pids controllers",
			engine->title);
	*out = TAKE(boot);
	return 0;
}

int container_boot(struct boot *out, const struct boot_plan *plan, struct error *err)
{
	const struct engine *engine = sandbox_type_of(plan->options->kind)->engine;
	struct engine_facts facts;

	if (engine_learn(&facts, engine, plan->options->halt, err) < 0)
		return -1;
	if (start(out, engine, &facts, plan, err) == 0)
		return 0;
	if (err->kind != ERROR_FATAL)
		return -1;
	/* The client may have been turned to another engine since the facts were learnt. */
	engine_forget(engine);
	return error_set(err, ERROR_FATAL, "%s; make sure that `%s run` works, or choose another --sandbox",
			 err->message, engine->program);
}
