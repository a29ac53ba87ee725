/* util/processor.h: all that depends on the processor. A port adds a branch here and in processor.c. */
#pragma once

#include "util/buf.h"

/* The number of a system call that a processor lacks, which is above those of all that it has. */
#define PROCESSOR_NO_CALL INT_MAX

#if defined(__x86_64__)

#define PROCESSOR_NAME "amd64" /* as Debian and OCI spell it */
#define PROCESSOR_TRIPLET "x86_64-linux-gnu"
#define PROCESSOR_KERNEL_PACKAGE "linux-image-amd64" /* it depends on the current generic kernel */

#define PROCESSOR_QEMU "qemu-system-x86_64"
#define PROCESSOR_QEMU_PACKAGE "qemu-system-x86"
#define PROCESSOR_MACHINE "microvm,acpi=on,rtc=on"
/* x86-64-v2, which wheels and distributions have begun to assume. Emulated AVX would only be slower. */
#define PROCESSOR_EMULATED "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt"
/* A search for a PCI bus would put false warnings on the console. This machine reboots by a triple fault. */
#define PROCESSOR_KERNEL_OPTIONS "console=ttyS0 pci=off reboot=t"

/* For seccomp filters, which include <linux/audit.h> and <sys/syscall.h> themselves. */
#define PROCESSOR_AUDIT_ARCH AUDIT_ARCH_X86_64
#define PROCESSOR_FIRST_FOREIGN_CALL                                                                         \
	__X32_SYSCALL_BIT /* the calls of x32 come under the same architecture                               \
			   */
#define PROCESSOR_SYS_RENAME SYS_rename

#elif defined(__aarch64__) && defined(__AARCH64EL__)

#define PROCESSOR_NAME "arm64"
#define PROCESSOR_TRIPLET "aarch64-linux-gnu"
#define PROCESSOR_KERNEL_PACKAGE "linux-image-arm64"

#define PROCESSOR_QEMU "qemu-system-aarch64"
#define PROCESSOR_QEMU_PACKAGE "qemu-system-arm"
/* KVM can offer only the interrupt controller that the host has. */
#define PROCESSOR_MACHINE "virt,gic-version=max"
/* Armv8.0, which is all that distributions assume. Emulated pointer authentication would only be slower. */
#define PROCESSOR_EMULATED "cortex-a57"
#define PROCESSOR_KERNEL_OPTIONS "console=ttyAMA0"

#define PROCESSOR_AUDIT_ARCH AUDIT_ARCH_AARCH64
#define PROCESSOR_FIRST_FOREIGN_CALL PROCESSOR_NO_CALL
#define PROCESSOR_SYS_RENAME PROCESSOR_NO_CALL

#else
#error "assay runs on x86-64 and arm64; util/processor.h holds what another processor needs"
#endif

/* False if the processor is known to offer nothing for KVM to use. */
bool processor_may_virtualise(void);

/* Appends the options that a kernel needs only under emulation, each after a space. */
void processor_add_emulation_options(struct buf *options);

/* The part of a distribution's kernel image that holds the kernel itself, which may be compressed. */
struct span processor_kernel_payload(struct span image);

/* Whether QEMU can boot these bytes as they are. */
bool processor_kernel_boots(struct span kernel);
