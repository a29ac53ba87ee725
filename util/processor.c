#include "util/processor.h"

#include "util/halt.h"

static bool has_magic(struct span image, size_t offset, const char *magic)
{
	return span_starts(span_skip(image, offset), magic);
}

/* A little-endian field of up to four bytes. What lies past the image's end counts as zero. */
static size_t field_at(struct span image, size_t offset, size_t size)
{
	struct span field = span_head(span_skip(image, offset), size);
	size_t number = 0;

	for (size_t i = 0; i < field.len; i++)
		number |= (size_t)(uint8_t)field.data[i] << i * CHAR_BIT;
	return number;
}

#if defined(__x86_64__)

#include <cpuid.h>
#include <poll.h>

/* Fields of a bzImage, from the x86 boot protocol. */
#define SECTOR 512
#define SETUP_SECTORS_AT 0x1f1
#define MAGIC_AT 0x202
#define PAYLOAD_OFFSET_AT 0x248
#define PAYLOAD_LENGTH_AT 0x24c

/* The type and name of the ELF note that gives a PVH entry point, which QEMU needs to boot a bare kernel. */
#define PVH_NOTE "\x12\0\0\0Xen"

static bool has_feature(unsigned leaf, unsigned bit)
{
	unsigned a = 0, b = 0, c = 0, d = 0;

	return __get_cpuid(leaf, &a, &b, &c, &d) && (c >> bit & 1);
}

bool processor_may_virtualise(void)
{
	bool has_vmx = has_feature(1, 5), has_svm = has_feature(0x80000001, 2);

	return has_vmx || has_svm;
}

static double counter_khz(void)
{
	double ticks[2] = {0}, times[2] = {0};

	for (int i = 0; i < 2; i++) {
		double least = INFINITY;

		/* Of several readings, the one that was least interrupted. */
		for (int attempt = 0; attempt < 8; attempt++) {
			double before = clock_seconds(), count = (double)__builtin_ia32_rdtsc();
			double took = clock_seconds() - before;

			if (took < least) {
				least = took;
				ticks[i] = count;
				times[i] = before;
			}
		}
		poll(NULL, 0, i ? 0 : 5);
	}
	return (ticks[1] - ticks[0]) / (times[1] - times[0]) / 1e3;
}

/* The emulated guest reads the host's time-stamp counter, and hangs if it has to measure the rate itself. */
void processor_add_emulation_options(struct buf *options)
{
	buf_printf(options, " tsc_early_khz=%.0f tsc=reliable no_timer_check", counter_khz());
}

struct span processor_kernel_payload(struct span image)
{
	size_t start =
		(field_at(image, SETUP_SECTORS_AT, 1) + 1) * SECTOR + field_at(image, PAYLOAD_OFFSET_AT, 4);

	if (!has_magic(image, MAGIC_AT, "HdrS"))
		return image;
	/* The last four bytes hold the unpacked size. */
	return span_head(span_skip(image, start), field_at(image, PAYLOAD_LENGTH_AT, 4) - 4);
}

bool processor_kernel_boots(struct span kernel)
{
	return has_magic(kernel, MAGIC_AT, "HdrS") ||
	       (has_magic(kernel, 0, "\177ELF") &&
		span_has(kernel, (struct span){PVH_NOTE, sizeof(PVH_NOTE)}));
}

#elif defined(__aarch64__)

/* A field of an Image, from the arm64 boot protocol. */
#define MAGIC_AT 0x38

/* Fields of the EFI program in which some distributions wrap a compressed Image. */
#define ZBOOT_MAGIC_AT 4
#define ZBOOT_PAYLOAD_OFFSET_AT 8
#define ZBOOT_PAYLOAD_LENGTH_AT 12

/* Only the kernel can tell, and it makes /dev/kvm only if so. */
bool processor_may_virtualise(void)
{
	return true;
}

/* The timer states its own rate. */
void processor_add_emulation_options(struct buf *options __attribute__((unused)))
{
}

struct span processor_kernel_payload(struct span image)
{
	if (!has_magic(image, ZBOOT_MAGIC_AT, "zimg"))
		return image;
	return span_head(span_skip(image, field_at(image, ZBOOT_PAYLOAD_OFFSET_AT, 4)),
			 field_at(image, ZBOOT_PAYLOAD_LENGTH_AT, 4));
}

bool processor_kernel_boots(struct span kernel)
{
	return has_magic(kernel, MAGIC_AT, "ARM\x64");
}

#endif
