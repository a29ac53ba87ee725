#include "sandbox/microvm/microvm.h"

#include "sandbox/bwrap/bwrap.h"
#include "sandbox/microvm/kernel.h"
#include "sandbox/microvm/kvm.h"
#include "sandbox/microvm/qemu.h"
#include "sandbox/probe.h"
#include "util/file.h"
#include "util/process.h"
#include "util/processor.h"

#define LAYER_QUOTA "16G" /* the image is sparse */

/* Adds the other sandbox to an error's remedies, if it would work here. */
static int offer_bwrap(struct error *err)
{
	const char *offer = err->kind == ERROR_FATAL ? bwrap_offer() : NULL;

	return offer ? error_set(err, ERROR_FATAL, "%s; or %s", err->message, offer) : -1;
}

static char *find_qemu(struct error *err)
{
	AUTO_FREE char *program = process_find(PROCESSOR_QEMU);
	char *real = program ? realpath(program, NULL) : NULL;

	if (!real)
		error_format(err, ERROR_FATAL,
			     "%s is not installed; install the package %s if your distribution has it",
			     PROCESSOR_QEMU, PROCESSOR_QEMU_PACKAGE);
	return real;
}

int microvm_check(struct error *err)
{
	AUTO_FREE char *program = find_qemu(err);

	return program ? 0 : offer_bwrap(err);
}

static int make_disk(const struct boot_plan *plan, struct error *err)
{
	AUTO_FREE char *program = process_find("mke2fs");
	AUTO_FREE char *image = xformat("%s/" LAYER_IMAGE, plan->layers.items[0]);

	if (!program)
		return error_set(err, ERROR_FATAL, "mke2fs is not installed; install the package e2fsprogs");
	struct process process = {
		.argv = STRINGS(program, "-q", "-F", "-t", "ext4", "-m", "0", "-O",
				"^has_journal,^metadata_csum,^metadata_csum_seed,^resize_inode,uninit_bg",
				"-E", "nodiscard,lazy_itable_init=1", image, LAYER_QUOTA),
		.env = (const char *const[]){NULL},
		.halt = plan->options->halt,
	};

	return process_output(NULL, &process, err);
}

/*
 * An emulated boot fails now and then through no fault of the kernel's. Linux measures its timer for a tenth
 * of a second, and hangs if the host pauses QEMU for as long at that moment; no option tells it the rate.
 * It also rewrites its own code as it boots, which can crash it under QEMU before 8.1. The last attempt has
 * all the time that a slow machine may need.
 */
static int boot_emulated(struct boot *out, struct qemu qemu, const struct boot_plan *plan, struct error *err)
{
	static const double patience[] = {1, 2, 0};

	qemu.accelerated = false;
	for (size_t attempt = 0; attempt < COUNT(patience); attempt++) {
		qemu.patience = patience[attempt];
		if (qemu_boot(out, &qemu, plan, err) == 0)
			return 0;
		if (err->kind != ERROR_FATAL)
			break;
	}
	return -1;
}

static int boot_with_fallback(struct boot *out, struct sandbox_probe *found, struct qemu qemu,
			      const struct boot_plan *plan, struct error *err)
{
	found->kvm_problem = kvm_problem();
	if (found->kvm_problem)
		return boot_emulated(out, qemu, plan, err);
	qemu.accelerated = true;
	if (qemu_boot(out, &qemu, plan, err) == 0)
		return 0;
	if (err->kind != ERROR_FATAL || boot_emulated(out, qemu, plan, err) < 0)
		return -1;
	kvm_remember_failure();
	found->kvm_problem = xstrdup("no guest would boot under KVM");
	return 0;
}

static int boot_and_report(struct boot *out, struct sandbox_probe *found, const struct boot_plan *plan,
			   struct error *err)
{
	AUTO_FREE char *program = find_qemu(err);
	AUTO_CACHE_ENTRY kernel = {0};
	AUTO_BUF description = {0};

	if (!program || kernel_obtain(&kernel, plan->options->halt, plan->options->observer, err) < 0)
		return offer_bwrap(err);
	AUTO_FREE char *path = xformat("%s/" KERNEL_DESCRIPTION, kernel.path);
	double start = clock_seconds();

	if (file_read(&description, path, KIB, err) < 0 ||
	    (plan->layer_use == LAYER_BUILD && make_disk(plan, err) < 0))
		return -1;
	found->kernel = buf_take(&description);
	found->confinement_problem = bwrap_confinement_problem();
	struct qemu qemu = {program, kernel.path, .confined = !found->confinement_problem};

	if (boot_with_fallback(out, found, qemu, plan, err) < 0) {
		if (err->kind == ERROR_FATAL)
			error_format(
				err, ERROR_FATAL,
				"the microVM did not boot with Linux %s: %s; set ASSAY_KERNEL to the .deb of another kernel",
				found->kernel, err->message);
		return offer_bwrap(err);
	}
	found->seconds = clock_seconds() - start;
	return 0;
}

static void notice_emulation(const struct observer *observer, const char *reason)
{
	const char *offer = bwrap_offer();
	AUTO_BUF remedy = {0};

	if (offer)
		buf_printf(&remedy, "; for native speed, with the host's kernel as the boundary, %s", offer);
	observer_notice(observer, "the microVM is emulated, which is 10 to 30 times slower, because %s%s",
			reason, buf_text(&remedy));
}

int microvm_boot(struct boot *out, const struct boot_plan *plan, struct error *err)
{
	AUTO_SANDBOX_PROBE found = {0};

	if (boot_and_report(out, &found, plan, err) < 0)
		return -1;
	if (found.kvm_problem)
		notice_emulation(plan->options->observer, found.kvm_problem);
	if (found.confinement_problem)
		observer_notice(
			plan->options->observer,
			"QEMU runs unconfined, so code that broke out of the microVM could reach your files: %s",
			found.confinement_problem);
	return 0;
}

void sandbox_probe_release(struct sandbox_probe *probe)
{
	free(probe->kernel);
	free(probe->kvm_problem);
	free(probe->confinement_problem);
	*probe = (struct sandbox_probe){0};
}

int sandbox_probe(struct sandbox_probe *out, const struct halt *halt, const struct observer *observer,
		  struct error *err)
{
	AUTO(cache_discard) struct cache_entry store = {0};
	AUTO_VIEW view = {0};
	AUTO_BOOT boot = {0};

	if (cache_scratch(&store, err) < 0)
		return -1;
	struct sandbox_options options = {.store = store.path, .halt = halt, .observer = observer};

	if (view_make(&view, &options, err) < 0)
		return -1;
	kvm_forget_failure();
	return boot_and_report(&boot, out, &(struct boot_plan){&options, view}, err);
}
