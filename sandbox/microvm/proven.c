#include "sandbox/microvm/proven.h"

#include "sandbox/image/image.h"
#include "util/file.h"
#include "util/process.h"
#include "util/processor.h"

char *microvm_proven_file(const struct sandbox_options *options)
{
	AUTO_FREE char *qemu = process_find(PROCESSOR_QEMU);
	AUTO_BUF facts = {0};
	struct stat info = {0};

	if (qemu)
		stat(qemu, &info);
	file_read(&facts, "/proc/sys/kernel/random/boot_id", KIB, &(struct error){0});
	buf_printf(&facts, ASSAY_VERSION " %ju %jd\n", (uintmax_t)info.st_ino, (intmax_t)info.st_ctime);
	for (const char *const *name = STRINGS("PATH", "ASSAY_KERNEL"); *name; name++)
		buf_printf(&facts, "%.*s\n", SPAN_ARGS(span_of(getenv(*name))));
	buf_puts(&facts, options->image ? options->image->root : "");
	return cache_path("proven/microvm/%s/mark", digest_of(buf_span(&facts)).hex);
}
