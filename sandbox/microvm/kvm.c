#include "sandbox/microvm/kvm.h"

#include "util/cache.h"
#include "util/file.h"
#include "util/processor.h"

#define FAILURE_FILE "kvm-failed"
#define BOOT_ID "/proc/sys/kernel/random/boot_id"

static struct buf read_note(const char *path)
{
	struct buf text = {0};

	file_read(&text, path, KIB, &(struct error){0});
	return text;
}

static bool failed_before(void)
{
	AUTO_FREE char *path = cache_path(FAILURE_FILE);
	AUTO_BUF then = read_note(path);
	AUTO_BUF now = read_note(BOOT_ID);

	return then.len && span_equal(buf_span(&then), buf_span(&now));
}

char *kvm_problem(void)
{
	if (!processor_may_virtualise())
		return xstrdup("the processor offers no virtualisation");
	if (access("/dev/kvm", R_OK | W_OK) < 0)
		return xstrdup(errno == ENOENT ? "there is no /dev/kvm"
					       : "/dev/kvm is closed to you: join the group kvm");
	return failed_before() ? xstrdup("no guest would boot under KVM: 'assay doctor' tries it again")
			       : NULL;
}

void kvm_remember_failure(void)
{
	AUTO_FREE char *path = cache_path(FAILURE_FILE);
	AUTO_BUF now = read_note(BOOT_ID);

	file_write(path, buf_span(&now), 0644, &(struct error){0});
}

void kvm_forget_failure(void)
{
	AUTO_FREE char *path = cache_path(FAILURE_FILE);

	unlink(path);
}
