/* cli/doctor/sandboxes.c: tries the chosen sandbox and its image, and looks at QEMU and bubblewrap. */
#include "cli/doctor/doctor.h"
#include "sandbox/bwrap/bwrap.h"
#include "sandbox/kind.h"
#include "sandbox/probe.h"
#include "util/processor.h"

/* Only the sandbox that is chosen has to work. */
static enum health health_without(const struct doctor *doctor, enum sandbox_kind kind)
{
	return doctor->settings.sandbox == (int)kind ? ILL : NOTE;
}

static int run_something(const struct doctor *doctor, enum sandbox_kind kind, const struct image *image,
			 const struct observer *observer, struct error *err)
{
	AUTO(cache_discard) struct cache_entry store = {0};
	AUTO_SANDBOX *sandbox = NULL;

	if (cache_scratch(&store, err) < 0)
		return -1;
	struct sandbox_options options = {kind, image, store.path, .halt = doctor->invocation->halt,
					  .observer = observer};

	return sandbox_start(&sandbox, &options, err) < 0 ? -1 : sandbox_try(sandbox, err);
}

static void report_emulation(struct doctor *doctor, const char *cause)
{
	const char *offer = bwrap_offer();

	doctor_report(doctor, NOTE, "KVM", "guests are emulated, 10 to 30 times slower: %s%s%s", cause,
		      offer ? "; for native speed, " : "", offer ? offer : "");
}

static void check_microvm(struct doctor *doctor)
{
	enum health trouble = health_without(doctor, SANDBOX_MICROVM);
	AUTO_SANDBOX_PROBE probe = {0};
	AUTO_BUF version = {0};
	struct error err;

	if (sandbox_check(SANDBOX_MICROVM, &err) < 0 ||
	    doctor_ask_version(&version, PROCESSOR_QEMU, &err) < 0) {
		doctor_report(doctor, trouble, "QEMU", "%s", err.message);
		return;
	}
	doctor_report(doctor, WELL, "QEMU", "%s", buf_text(&version));
	if (trouble != ILL) {
		doctor_report(doctor, NOTE, "kernel, KVM",
			      "not tried, since the sandbox is %s; run `assay doctor --sandbox microvm`",
			      sandbox_kind_name((enum sandbox_kind)doctor->settings.sandbox));
		return;
	}
	if (sandbox_probe(&probe, doctor->invocation->halt, doctor->invocation->observer, &err) < 0) {
		doctor_report(doctor, trouble, "kernel", "%s", err.message);
		return;
	}
	doctor_report(doctor, WELL, "kernel", "%s; booted in %.1f s", probe.kernel, probe.seconds);
	if (probe.kvm_problem)
		report_emulation(doctor, probe.kvm_problem);
	else
		doctor_report(doctor, WELL, "KVM", "a guest boots under it");
	if (probe.confinement_problem)
		doctor_report(doctor, NOTE, "confinement", "QEMU runs unconfined: %s",
			      probe.confinement_problem);
	else
		doctor_report(doctor, WELL, "confinement", "QEMU runs inside bubblewrap");
}

static void check_bwrap(struct doctor *doctor)
{
	AUTO_BUF version = {0};
	struct error err;

	if (run_something(doctor, SANDBOX_BWRAP, NULL, NULL, &err) < 0 ||
	    doctor_ask_version(&version, "bwrap", &err) < 0)
		doctor_report(doctor, health_without(doctor, SANDBOX_BWRAP), "bubblewrap", "%s", err.message);
	else
		doctor_report(doctor, WELL, "bubblewrap", "%s; a sandbox starts", buf_text(&version));
}

static void check_container(struct doctor *doctor, const struct engine *engine, const struct image *image)
{
	AUTO_BUF version = {0};
	struct error err;

	if (run_something(doctor, (enum sandbox_kind)doctor->settings.sandbox, image,
			  doctor->invocation->observer, &err) < 0 ||
	    doctor_ask_version(&version, engine->program, &err) < 0)
		doctor_report(doctor, ILL, engine->title, "%s", err.message);
	else
		doctor_report(doctor, WELL, engine->title, "%s; a container starts", buf_text(&version));
}

void doctor_check_sandboxes(struct doctor *doctor)
{
	const struct invocation *invocation = doctor->invocation;
	const struct engine *engine = sandbox_type_of((enum sandbox_kind)doctor->settings.sandbox)->engine;
	AUTO_IMAGE image = {0};
	struct error err;

	check_microvm(doctor);
	check_bwrap(doctor);
	doctor->image_fails = settings_open_image(&image, &doctor->settings, invocation->halt,
						  invocation->observer, &err) < 0;
	if (doctor->image_fails)
		doctor_report(doctor, ILL, "image", "%s", err.message);
	else if (image.root)
		doctor_report(doctor, WELL, "image", "%s (%.12s)", doctor->settings.image, image.digest.hex);
	if (engine && image.root)
		check_container(doctor, engine, &image);
	doctor->sandbox_fails = doctor->failures;
}
