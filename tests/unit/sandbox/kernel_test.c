/* How the guest's kernel is found. The files are stand-ins, laid out as distributions do; nothing boots. */
#include "sandbox/microvm/kernel.h"
#include "sandbox/microvm/parts.h"
#include "tests/unit/fixture.h"
#include "util/processor.h"

/* Shell functions. An image has the marks of both processors' formats, and `deb` packs the folder $1. */
#define TOOLS                                                                                                    \
	"put() { mkdir -p \"${1%%/*}\"; cat >\"$1\"; }\n"                                                        \
	"image() { printf '%%56sARMd%%454sHdrS%%999s' | tr ' ' '\\0'; }\n"                                       \
	"built_in() { printf 'k/%%s.ko\\n' virtio_mmio virtio_console virtio_blk overlay ext4 9pnet \"$@\"; }\n" \
	"deb() { tar czf data.tar.gz -C $1 .; ar qc $1.deb data.tar.gz; rm -r $1 data.tar.gz; }\n"

/* Each makes the packages of release 7.0-x in the current folder. */
#define WHOLE                                                                                                \
	"image | put linux-image-7.0-x/boot/vmlinuz-7.0-x\n"                                                 \
	"built_in 9pnet_virtio | put linux-image-7.0-x/lib/modules/7.0-x/modules.builtin\n"                  \
	"echo module | put linux-image-7.0-x/lib/modules/7.0-x/kernel/9p.ko; deb linux-image-7.0-x\n"
#define MODULES_APART                                                                                        \
	"image | put linux-image-7.0-x/boot/vmlinuz-7.0-x; deb linux-image-7.0-x\n"                          \
	"built_in 9pnet_virtio | put linux-modules-7.0-x/lib/modules/7.0-x/modules.builtin\n"                \
	"echo module | put linux-modules-7.0-x/lib/modules/7.0-x/kernel/9p.ko; deb linux-modules-7.0-x\n"
#define ALL_APART                                                                                            \
	"m=usr/lib/modules/7.0-x; mkdir -p linux-image-7.0-x/boot\n"                                         \
	"ln -s ../$m/vmlinuz linux-image-7.0-x/boot/vmlinuz-7.0-x; deb linux-image-7.0-x\n"                  \
	"image | put linux-binary-7.0-x/$m/vmlinuz; deb linux-binary-7.0-x\n"                                \
	"built_in 9pnet_virtio | put linux-base-7.0-x/$m/modules.builtin; deb linux-base-7.0-x\n"            \
	"echo module | gzip | put linux-modules-7.0-x/$m/kernel/9p.ko.gz; deb linux-modules-7.0-x\n"

/* A folder with the cache in it, and with bin/ as the whole of PATH while a kernel is sought. */
static char *machine_make(const char *packages)
{
	char *folder = scratch_make();
	AUTO_FREE char *script = xformat(TOOLS "mkdir bin debs; cd debs\n%s", packages);

	free(shell(folder, "%s", script));
	return folder;
}

/* The kernel's description and its 9p module, or the error. `chosen` is a path in the folder, or NULL. */
static char *obtain(const char *folder, const char *chosen)
{
	AUTO_FREE char *path = xstrdup(getenv("PATH"));
	AUTO_FREE char *programs = xformat("%s/bin", folder);
	AUTO_FREE char *packages = chosen ? xformat("%s/%s", folder, chosen) : xstrdup("");
	AUTO_CACHE_ENTRY kernel = {0};
	struct error err;

	setenv("XDG_CACHE_HOME", folder, true);
	setenv("ASSAY_KERNEL", packages, true);
	setenv("PATH", programs, true);
	int status = kernel_obtain(&kernel, NULL, NULL, &err);

	setenv("PATH", path, true);
	return status < 0 ? xstrdup(err.message) : shell(kernel.path, "cat description; echo; cat 9p.ko");
}

/* An apt that has the packages in debs/, and whose image also depends on what is no part of a kernel. */
static void add_apt(const char *folder)
{
	free(shell(
		folder,
		"cd bin; cat >apt-cache <<'END'\n"
		"#!/bin/sh\n"
		"PATH=/usr/bin:/bin; cd \"${0%%/*}/../debs\"; echo $2\n"
		"case $2 in\n" PROCESSOR_KERNEL_PACKAGE
		") printf '  Depends: %%s\\n' linux-base-x linux-image-7.0-x;;\n"
		"linux-image-7.0-x) printf '  Depends: %%s\\n' linux-base kmod $(ls | grep -v image | sed s/.deb//)\n"
		"  echo '  Suggests: linux-headers-7.0-x';;\n"
		"esac\n"
		"END\n"
		"printf '#!/bin/sh\\n/bin/cp %%s/../debs/$3.deb .' $PWD >apt-get; chmod +x *"));
}

/* Neither apt nor its absence matters where the host's own kernel serves. */
static void skip_if_the_host_has_a_kernel(void)
{
	char *folder = machine_make("");
	char *said = obtain(folder, NULL);
	bool has_one = strstr(said, "the host's own");

	free(said);
	scratch_remove(&folder);
	if (has_one)
		skip();
}

TEST(takes_a_folder_of_packages_however_they_are_split)
{
	for (const char *const *packages = STRINGS(WHOLE, MODULES_APART, ALL_APART); *packages; packages++) {
		AUTO_SCRATCH folder = machine_make(*packages);
		AUTO_FREE char *said = obtain(folder, "debs");

		assert_string_equal(said, "7.0-x, from a package\nmodule\n");
	}
}

TEST(asks_apt_for_the_packages_however_they_are_split)
{
	skip_if_the_host_has_a_kernel();
	for (const char *const *packages = STRINGS(WHOLE, MODULES_APART, ALL_APART); *packages; packages++) {
		AUTO_SCRATCH folder = machine_make(*packages);

		add_apt(folder);
		AUTO_FREE char *said = obtain(folder, NULL);

		assert_string_equal(said, "7.0-x, from a package\nmodule\n");
	}
}

TEST(the_remedy_without_apt_needs_none)
{
	skip_if_the_host_has_a_kernel();
	AUTO_SCRATCH folder = machine_make(WHOLE);
	AUTO_FREE char *complaint = obtain(folder, NULL);
	AUTO_FREE char *said = obtain(folder, "debs/linux-image-7.0-x.deb");

	assert_contains(complaint, PROCESSOR_KERNEL_PACKAGE " depends on, and set ASSAY_KERNEL");
	assert_null(strstr(complaint, "apt"));
	assert_string_equal(said, "7.0-x, from a package\nmodule\n");
}

TEST(a_package_that_changes_in_its_folder_is_read_again)
{
	AUTO_SCRATCH folder = machine_make(WHOLE);

	free(obtain(folder, "debs"));
	free(shell(folder, "echo text >debs/linux-image-7.0-x.deb"));
	AUTO_FREE char *said = obtain(folder, "debs");

	assert_contains(said, "cannot unpack");
}

TEST(explains_useless_packages)
{
	static const struct {
		const char *packages, *chosen, *complaint;
	} rows[] = {
		{"", "absent.deb", "cannot read"},
		{"echo text >a.deb", "debs/a.deb", "cannot unpack"},
		{"", "debs", "it holds no vmlinuz"},
		{ALL_APART, "debs/linux-image-7.0-x.deb",
		 "no vmlinuz; it must name the .deb of a generic kernel, or a folder"},
		{ALL_APART "rm linux-modules*", "debs", "it lacks the 9p driver"},
		{WHOLE "image | put old/boot/vmlinuz-6.1; deb old", "debs", "parts of both 7.0-x and 6.1"},
		{"echo MZ | put a/boot/vmlinuz-6.1; deb a", "debs", "not a kernel for " PROCESSOR_NAME},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_SCRATCH folder = machine_make(rows[i].packages);
		AUTO_FREE char *said = obtain(folder, rows[i].chosen);

		assert_contains(said, "cannot use ASSAY_KERNEL=");
		assert_contains(said, rows[i].complaint);
	}
}

TEST(takes_the_parts_of_an_installed_kernel)
{
	AUTO_SCRATCH folder = scratch_make();
	AUTO_FREE char *draft = xformat("%s/draft", folder);
	AUTO_FREE char *image = xformat("%s/vmlinuz", folder);
	AUTO_FREE char *modules = xformat("%s/6.1.0", folder);
	struct error err;

	free(shell(folder,
		   TOOLS "image >vmlinuz; echo module | gzip | put 6.1.0/fs/9p.ko.gz; cd 6.1.0\n"
			 "echo 'fs/9p.ko.gz: fs/9p_other.ko' >modules.dep; built_in >modules.builtin"));
	assert_int_equal(parts_from_host(draft, image, modules, &err), -1);
	assert_string_equal(err.message, "it lacks the 9pnet_virtio driver");
	free(shell(modules, "echo k/9pnet_virtio.ko >>modules.builtin"));
	assert_ok(parts_from_host(draft, image, modules, &err), err);
	free(shell(draft,
		   "grep -qx module 9p.ko; cmp image ../vmlinuz; grep -q '^6.1.0, the host' description"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(takes_a_folder_of_packages_however_they_are_split),
		cmocka_unit_test(asks_apt_for_the_packages_however_they_are_split),
		cmocka_unit_test(the_remedy_without_apt_needs_none),
		cmocka_unit_test(a_package_that_changes_in_its_folder_is_read_again),
		cmocka_unit_test(explains_useless_packages),
		cmocka_unit_test(takes_the_parts_of_an_installed_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
