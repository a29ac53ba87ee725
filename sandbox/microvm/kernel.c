#include "sandbox/microvm/kernel.h"

#include "sandbox/microvm/parts.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/process.h"
#include "util/processor.h"
#include "util/regex.h"
#include "util/seal.h"

#include <sys/utsname.h>

/* As PROCESSOR_KERNEL_PACKAGE does in Debian, it depends on the current kernel. */
#define UBUNTU_PACKAGE "linux-image-virtual"
#define IMAGE_PREFIX "linux-image-"

/* How to get a kernel with neither apt nor dpkg. */
#define DOWNLOAD_REMEDY                                                                                       \
	"download the .deb of the kernel that https://packages.debian.org/bookworm/" PROCESSOR_KERNEL_PACKAGE \
	" depends on, and set ASSAY_KERNEL to its path (assay unpacks it, and installs nothing)"

const struct driver kernel_drivers[] = {
	{"virtio_ring"},
	{"virtio"},
	{"virtio_mmio", .essential = true},
	{"virtio_console", .essential = true},
	{"overlay", .essential = true},
	{"netfs"},
	{"fscache"},
	{"9pnet", .essential = true},
	{"9pnet_virtio", .essential = true},
	{"9p", .essential = true},
	{"virtio_blk", .essential = true, .for_disk = true},
	{"crc32c_generic", .for_disk = true},
	{"crc16", .for_disk = true},
	{"mbcache", .for_disk = true},
	{"jbd2", .for_disk = true},
	{"ext4", .essential = true, .for_disk = true},
	{NULL},
};

struct source {
	const char *path;    /* of packages, or of the host's image */
	const char *modules; /* the host's folder of them */
	const struct halt *halt;
	const struct observer *observer;
};

static int unpack(const struct source *source, const char *packages, const char *draft, struct error *err)
{
	observer_progress(source->observer, "unpacking a kernel for the microVM");
	return parts_from_packages(draft, packages, source->halt, err);
}

static int from_packages(void *context, const char *draft, struct error *err)
{
	const struct source *source = context;

	return unpack(source, source->path, draft, err);
}

static int from_host(void *context, const char *draft, struct error *err)
{
	const struct source *source = context;

	return parts_from_host(draft, source->path, source->modules, err);
}

/* apt needs our proxy settings, and has no business with the rest of our environment. */
static int run_apt(struct buf *out, const char *const *argv, const char *folder, const struct halt *halt,
		   struct error *err)
{
	const char *const *passed = STRINGS("PATH", "http_proxy", "https_proxy", "no_proxy", "APT_CONFIG");
	AUTO_STRVEC env = {0};

	strvec_push(&env, "LC_ALL=C");
	for (; *passed; passed++)
		if (getenv(*passed))
			strvec_pushf(&env, "%s=%s", *passed, getenv(*passed));
	struct process apt = {.argv = argv, .env = strvec_strings(&env), .folder = folder, .halt = halt};

	return process_output(out, &apt, err);
}

/* Appends those that match `pattern` of the packages that the command says are needed. */
static int add_dependencies(struct strvec *out, const char *const *command, const char *pattern,
			    const struct halt *halt, struct error *err)
{
	AUTO_FREE char *line = xformat("Depends: (%s)$", pattern);
	AUTO_BUF listing = {0};

	if (run_apt(&listing, command, NULL, halt, err) < 0)
		return -1;
	regex_all(out, buf_span(&listing), line);
	return 0;
}

/* However a distribution splits its kernel, the image's package depends on the parts, named for the release.
 */
static int name_packages(struct strvec *out, const struct halt *halt, struct error *err)
{
	AUTO_STRVEC images = {0};

	if (add_dependencies(&images,
			     STRINGS("apt-cache", "depends", PROCESSOR_KERNEL_PACKAGE, UBUNTU_PACKAGE),
			     IMAGE_PREFIX "[0-9][-+.~a-z0-9]*", halt, err) < 0)
		return -1;
	if (!images.len)
		return error_set(err, ERROR_FATAL, "it knows no generic kernel");
	const char *image = images.items[0];
	AUTO_FREE char *part = xformat("linux-[-a-z]+-\\Q%s\\E", image + strlen(IMAGE_PREFIX));

	strvec_push(out, image);
	return add_dependencies(out, STRINGS("apt-cache", "depends", image), part, halt, err);
}

static int from_apt(void *context, const char *draft, struct error *err)
{
	const struct source *source = context;
	AUTO(cache_discard) struct cache_entry downloads = {0};
	AUTO_STRVEC names = {0};

	if (cache_scratch(&downloads, err) < 0 || name_packages(&names, source->halt, err) < 0)
		return -1;
	EACH(name, &names) {
		observer_progress(source->observer, "downloading %s for the microVM (once)", *name);
		if (run_apt(NULL, STRINGS("apt-get", "download", "-qq", *name), downloads.path, source->halt,
			    err) < 0)
			return -1;
	}
	return unpack(source, downloads.path, draft, err);
}

/* The entry for files is named after their identity, so that a new file makes a new entry. */
static int name_entry(struct digest *out, const char *path, struct error *err)
{
	struct hasher hasher = hasher_start();
	AUTO_STRVEC files = {0};
	struct stat info;

	parts_list_packages(&files, path);
	EACH(file, &files) {
		if (stat(*file, &info) < 0)
			return error_errno(err, ERROR_FATAL, "cannot read %s", *file);
		AUTO_FREE char *identity = xformat("%ld %ld", info.st_size, info.st_mtime);

		hasher_add_all(&hasher, STRINGS(*file, identity));
	}
	*out = hasher_finish(&hasher);
	return 0;
}

static int obtain(struct cache_entry *out, const char *group,
		  int (*build)(void *context, const char *draft, struct error *err), struct source *source,
		  struct error *err)
{
	struct digest name = {"generic"};

	if (source->path && name_entry(&name, source->path, err) < 0)
		return -1;
	AUTO_FREE char *path = cache_path("kernel/%s/%s", group, name.hex);
	struct seal_recipe recipe = {
		.seal = {"seal", "kernel"}, .build = build, .context = source, .halt = source->halt};

	return seal_obtain(out, NULL, path, &recipe, err);
}

static int obtain_from_host(struct cache_entry *out, struct source source, struct error *err)
{
	struct utsname system = {0};

	uname(&system);
	AUTO_FREE char *in_boot = xformat("/boot/vmlinuz-%s", system.release);
	AUTO_FREE char *modules = xformat("/lib/modules/%s", system.release);
	AUTO_FREE char *in_modules = xformat("%s/vmlinuz", modules);

	source.modules = modules;
	source.path = access(in_modules, R_OK) == 0 ? in_modules : in_boot;
	return obtain(out, "host", from_host, &source, err);
}

static int obtain_chosen(struct cache_entry *out, struct source source, struct error *err)
{
	if (obtain(out, "package", from_packages, &source, err) == 0)
		return 0;
	return error_set(
		err, err->kind,
		"cannot use ASSAY_KERNEL=%s: %s; it must name the .deb of a generic kernel, or a folder that has all "
		"of one kernel's packages, such as linux-base, linux-binary and linux-modules",
		source.path, err->message);
}

int kernel_obtain(struct cache_entry *out, const struct halt *halt, const struct observer *observer,
		  struct error *err)
{
	struct source source = {.halt = halt, .observer = observer};
	const char *chosen = getenv("ASSAY_KERNEL");
	struct error of_host;

	if (chosen && *chosen) {
		source.path = chosen;
		return obtain_chosen(out, source, err);
	}
	if (obtain_from_host(out, source, &of_host) == 0 ||
	    obtain(out, "debian", from_apt, &source, err) == 0)
		return 0;
	if (err->kind == ERROR_HALTED)
		return -1;
	AUTO_FREE char *apt = process_find("apt-get");

	if (!apt)
		return error_set(err, ERROR_FATAL,
				 "the host's kernel will not do for the microVM: %s; " DOWNLOAD_REMEDY,
				 of_host.message);
	return error_set(
		err, ERROR_FATAL,
		"there is no kernel for the microVM. The host's: %s. From apt: %s. Run apt-get update; or " DOWNLOAD_REMEDY,
		of_host.message, err->message);
}
