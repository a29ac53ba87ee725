#include "sandbox/microvm/kernel.h"

#include "sandbox/microvm/parts.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/process.h"
#include "util/regex.h"
#include "util/seal.h"

#include <sys/utsname.h>

/* Each depends on its distribution's current kernel. */
#define DEBIAN_PACKAGE "linux-image-amd64"
#define UBUNTU_PACKAGE "linux-image-virtual"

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
	const char *path;    /* of a package, or of the host's image */
	const char *modules; /* the host's folder of them */
	const struct halt *halt;
	const struct observer *observer;
};

static int unpack(const struct source *source, const char *const *packages, const char *draft,
		  struct error *err)
{
	observer_progress(source->observer, "unpacking a kernel for the microVM");
	return parts_from_packages(draft, packages, source->halt, err);
}

static int from_package(void *context, const char *draft, struct error *err)
{
	const struct source *source = context;

	return unpack(source, STRINGS(source->path), draft, err);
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

static int name_packages(struct strvec *out, const struct halt *halt, struct error *err)
{
	AUTO_REGEX *dependency = regex_of("Depends: linux-image-([0-9][-+.~a-z0-9]*)$");
	AUTO_BUF listing = {0};
	struct span release;

	if (run_apt(&listing, STRINGS("apt-cache", "depends", DEBIAN_PACKAGE, UBUNTU_PACKAGE), NULL, halt,
		    err) < 0)
		return -1;
	if (regex_next(dependency, buf_span(&listing), &(size_t){0}, &release) != 1)
		return error_set(err, ERROR_FATAL, "it knows no generic kernel");
	strvec_pushf(out, "linux-image-%.*s", SPAN_ARGS(release));
	/* Ubuntu keeps the drivers apart. */
	if (span_ends(release, "-generic"))
		strvec_pushf(out, "linux-modules-%.*s", SPAN_ARGS(release));
	return 0;
}

static int from_apt(void *context, const char *draft, struct error *err)
{
	const struct source *source = context;
	AUTO(cache_discard) struct cache_entry downloads = {0};
	AUTO_STRVEC names = {0};
	AUTO_STRVEC files = {0};

	if (cache_scratch(&downloads, err) < 0 || name_packages(&names, source->halt, err) < 0)
		return -1;
	EACH(name, &names) {
		observer_progress(source->observer, "downloading %s for the microVM (once)", *name);
		if (run_apt(NULL, STRINGS("apt-get", "download", "-qq", *name), downloads.path, source->halt,
			    err) < 0)
			return -1;
	}
	folder_list(&files, downloads.path);
	EACH(file, &files)
		replace(file, xformat("%s/%s", downloads.path, *file));
	return unpack(source, strvec_strings(&files), draft, err);
}

/* The entry for a file is named after its identity, so that a new file makes a new entry. */
static int obtain(struct cache_entry *out, const char *group,
		  int (*build)(void *context, const char *draft, struct error *err), struct source *source,
		  struct error *err)
{
	struct stat info = {0};

	if (source->path && stat(source->path, &info) < 0)
		return error_errno(err, ERROR_FATAL, "cannot read %s", source->path);
	AUTO_FREE char *identity = xformat("%ld %ld", info.st_size, info.st_mtime);
	AUTO_FREE char *path =
		cache_path("kernel/%s/%s", group,
			   source->path ? digest_of_all(STRINGS(source->path, identity)).hex : "generic");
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

int kernel_obtain(struct cache_entry *out, const struct halt *halt, const struct observer *observer,
		  struct error *err)
{
	struct source source = {.halt = halt, .observer = observer};
	const char *chosen = getenv("ASSAY_KERNEL");
	struct error of_host;

	if (chosen && *chosen) {
		source.path = chosen;
		if (obtain(out, "package", from_package, &source, err) == 0)
			return 0;
		return error_set(err, err->kind, "cannot use ASSAY_KERNEL=%s: %s", chosen, err->message);
	}
	if (obtain_from_host(out, source, &of_host) == 0 ||
	    obtain(out, "debian", from_apt, &source, err) == 0)
		return 0;
	if (err->kind == ERROR_HALTED)
		return -1;
	return error_set(err, ERROR_FATAL,
			 "there is no kernel for the microVM. The host's: %s. From apt: %s. With apt, run "
			 "apt-get update; elsewhere, set ASSAY_KERNEL to the .deb of a generic Debian kernel "
			 "(https://packages.debian.org/stable/" DEBIAN_PACKAGE
			 " depends on it); or use --sandbox bwrap",
			 of_host.message, err->message);
}
