/* How the guest's kernel is found, and what is said of one that will not do. */
#include "sandbox/microvm/parts.h"
#include "sandbox/probe.h"
#include "tests/unit/sandbox/fixture.h"

TEST(the_probe_explains_a_useless_kernel)
{
	AUTO_SCRATCH folder = scratch_make();
	AUTO_FREE char *before = xstrdup(getenv("ASSAY_KERNEL"));
	static const char *const rows[][2] = {
		{"absent.deb", "cannot read"},
		{"text.deb", "cannot unpack"},
		{"empty.deb", "it holds no boot/vmlinuz"},
	};

	free(shell(folder, "echo text >text.deb; tar czf data.tar.gz text.deb; ar qc empty.deb data.tar.gz"));
	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_FREE char *path = xformat("%s/%s", folder, rows[i][0]);
		AUTO_SANDBOX_PROBE probe = {0};
		struct error err;

		setenv("ASSAY_KERNEL", path, true);
		assert_int_equal(sandbox_probe(&probe, NULL, NULL, &err), -1);
		assert_contains(err.message, "cannot use ASSAY_KERNEL=");
		assert_contains(err.message, rows[i][1]);
	}
	setenv("ASSAY_KERNEL", before ? before : "", true);
}

/* The files are stand-ins, laid out as a distribution installs them; nothing boots here. */
TEST(takes_the_parts_of_an_installed_kernel)
{
	AUTO_SCRATCH folder = scratch_make();
	AUTO_FREE char *draft = xformat("%s/draft", folder);
	AUTO_FREE char *image = xformat("%s/vmlinuz", folder);
	AUTO_FREE char *modules = xformat("%s/6.1.0", folder);
	struct error err;

	free(shell(
		folder,
		"{ head -c 514 /dev/zero; echo HdrS; head -c 999 /dev/zero; } >vmlinuz; mkdir -p 6.1.0/fs\n"
		"cd 6.1.0; echo module | gzip >fs/9p.ko.gz; echo 'fs/9p.ko.gz: fs/9p_other.ko' >modules.dep\n"
		"printf 'k/%%s.ko\\n' virtio_mmio virtio_console virtio_blk overlay ext4 9pnet >modules.builtin"));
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
		cmocka_unit_test(the_probe_explains_a_useless_kernel),
		cmocka_unit_test(takes_the_parts_of_an_installed_kernel),
	};

	use_lasting_cache();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
