#include "sandbox/microvm/qemu.h"

#include "sandbox/bwrap/bwrap.h"
#include "sandbox/microvm/initramfs.h"
#include "sandbox/microvm/kernel.h"
#include "util/path.h"
#include "util/processor.h"

#define MOST_PROCESSORS 8
#define MOST_MEMORY (16384 * MIB)
#define MOST_EMULATED_MEMORY (8192 * MIB) /* setting more up would slow the boot */
#define KVM_BOOT_SECONDS 20
#define EMULATED_BOOT_SECONDS 180
#define EMULATION_SLOWNESS 20

/*
 * The console shows warnings, which explain a boot that hangs. A panic, as when the guest's first process
 * ends, is a reboot, and so the end of QEMU.
 */
#define KERNEL_OPTIONS "loglevel=5 panic=-1 mitigations=off init_on_alloc=0 cryptomgr.notests"

static PRINTF(3, 4) void add_option(struct launch *launch, const char *option, const char *format, ...)
{
	struct buf value = {0};

	BUF_ADD_FORMATTED(&value, format);
	strvec_push(&launch->argv, option);
	strvec_adopt(&launch->argv, buf_take(&value));
}

static int hand_file(struct launch *launch, const char *folder, const char *name, int access)
{
	AUTO_FREE char *path = xformat("%s/%s", folder, name);

	return launch_hand(launch, open(path, access | O_CLOEXEC));
}

/* QEMU itself needs the system's folders, and its own if it was installed elsewhere. */
static int confine(struct boot *boot, const struct qemu *qemu, const struct view *view, struct error *err)
{
	struct strvec *argv = &boot->launch.argv;
	AUTO_FREE char *programs = span_dup(path_folder(qemu->program));
	AUTO_FREE char *prefix = span_dup(path_folder(programs));

	if (bwrap_begin(&boot->launch, view, boot->config.uid, boot->config.gid, err) < 0)
		return -1;
	for (const char *const *path = STRINGS("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache"); *path;
	     path++)
		strvec_push_all(argv, STRINGS("--ro-bind-try", *path, *path));
	if (!starts_with(qemu->program, "/usr/")) {
		const char *own = *prefix ? prefix : programs;

		strvec_push_all(argv, STRINGS("--ro-bind", own, own));
	}
	if (qemu->accelerated)
		strvec_push_all(argv, STRINGS("--dev-bind", "/dev/kvm", "/dev/kvm"));
	strvec_push_all(argv, STRINGS("--cap-drop", "ALL"));
	return 0;
}

static void add_machine(struct boot *boot, const struct qemu *qemu, size_t memory)
{
	struct launch *launch = &boot->launch;
	AUTO_BUF for_emulation = {0};

	strvec_push_all(&launch->argv, STRINGS(qemu->program, "-nodefaults", "-no-user-config", "-no-reboot",
					       "-display", "none"));
	add_option(launch, "-sandbox",
		   "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny");
	add_option(launch, "-machine", PROCESSOR_MACHINE);
	add_option(launch, "-global", "virtio-mmio.force-legacy=false");
	add_option(launch, "-accel", qemu->accelerated ? "kvm" : "tcg");
	add_option(launch, "-cpu", qemu->accelerated ? "host" : PROCESSOR_EMULATED);
	add_option(launch, "-smp", "%zu", boot->slots);
	add_option(launch, "-m", "%zu", memory / MIB);
	add_option(launch, "-serial", "stdio");
	add_option(launch, "-kernel", "/proc/self/fd/%d",
		   hand_file(launch, qemu->kernel, KERNEL_IMAGE, O_RDONLY));
	if (!qemu->accelerated)
		processor_add_emulation_options(&for_emulation);
	add_option(launch, "-append", KERNEL_OPTIONS " " PROCESSOR_KERNEL_OPTIONS "%s",
		   buf_text(&for_emulation));
	add_option(launch, "-device", "virtio-serial-device,max_ports=3");
	add_option(launch, "-chardev", "socket,id=channel,fd=%d", GUEST_CHANNEL_FD);
	add_option(launch, "-device", "virtserialport,chardev=channel,nr=1");
	add_option(launch, "-chardev", "socket,id=relay,fd=%d", GUEST_RELAY_FD);
	add_option(launch, "-device", "virtserialport,chardev=relay,nr=2");
}

static void add_exports(struct launch *launch, const struct strvec *exports)
{
	for (size_t i = 0; i < exports->len; i++) {
		AUTO_BUF path = {0};

		for (const char *at = exports->items[i]; *at; at++)
			buf_printf(&path, *at == ',' ? "%c," : "%c", *at);
		add_option(launch, "-fsdev",
			   "local,id=export%zu,path=%s,security_model=none,readonly=on,multidevs=remap", i,
			   buf_text(&path));
		add_option(launch, "-device", "virtio-9p-device,fsdev=export%zu,mount_tag=%zu", i, i);
	}
}

/* The guest finds its disks in no fixed order, so each carries its layer's number as its serial number. */
static void add_disk(struct launch *launch, const struct boot_plan *plan, size_t number)
{
	bool building = plan->layer_use == LAYER_BUILD;

	/* By default a full disk on the host would pause the guest for ever. */
	add_option(launch, "-drive",
		   "if=none,id=layer%zu,file=/proc/self/fd/%d,format=raw,file.locking=off,%s", number,
		   hand_file(launch, plan->layers.items[number], LAYER_IMAGE, building ? O_RDWR : O_RDONLY),
		   building ? "cache=unsafe,discard=unmap,werror=report" : "readonly=on");
	add_option(launch, "-device", "virtio-blk-device,drive=layer%zu,serial=%zu", number, number);
}

int qemu_boot(struct boot *out, const struct qemu *qemu, const struct boot_plan *plan, struct error *err)
{
	size_t memory = MIN(host_memory() * 2 / 3, qemu->accelerated ? MOST_MEMORY : MOST_EMULATED_MEMORY);
	AUTO_BOOT boot = boot_prepare(plan, memory);
	AUTO_BUF initramfs = {0};
	AUTO_STRVEC exports = {0};

	boot.slots = MIN(boot.slots, MOST_PROCESSORS);
	boot.slowness = qemu->accelerated ? 1 : EMULATION_SLOWNESS;
	boot.patience = qemu->patience;
	/* The guest sees files with the owners that QEMU sees. Confined, root need not stay root. */
	boot.config.uid = qemu->confined && !geteuid() ? GUEST_USER : geteuid();
	boot.config.gid = qemu->confined && !geteuid() ? GUEST_USER : getegid();
	if (initramfs_make(&initramfs, &exports, qemu->kernel, plan, qemu->confined, err) < 0 ||
	    (qemu->confined && confine(&boot, qemu, &plan->view, err) < 0))
		return -1;
	add_machine(&boot, qemu, memory);
	add_option(&boot.launch, "-initrd", "/proc/self/fd/%d",
		   launch_hand_bytes(&boot.launch, buf_span(&initramfs)));
	add_exports(&boot.launch, &exports);
	for (size_t i = 0; i < plan->layers.len; i++)
		add_disk(&boot.launch, plan, i);
	if (boot_finish(&boot, plan, qemu->accelerated ? KVM_BOOT_SECONDS : EMULATED_BOOT_SECONDS, err) < 0)
		return -1;
	*out = TAKE(boot);
	return 0;
}
