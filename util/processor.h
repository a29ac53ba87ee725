/* util/processor.h: all that depends on the processor. A port adds a branch here, and nowhere else. */
#pragma once

#if defined(__x86_64__)

#define PROCESSOR_NAME "amd64" /* as Debian and OCI spell it */
#define PROCESSOR_TRIPLET "x86_64-linux-gnu"
#define PROCESSOR_QEMU "qemu-system-x86_64"
#define PROCESSOR_QEMU_PACKAGE "qemu-system-x86"

#elif defined(__aarch64__) && defined(__AARCH64EL__)

#define PROCESSOR_NAME "arm64"
#define PROCESSOR_TRIPLET "aarch64-linux-gnu"
#define PROCESSOR_QEMU "qemu-system-aarch64"
#define PROCESSOR_QEMU_PACKAGE "qemu-system-arm"

#else
#error "assay runs on x86-64 and arm64; util/processor.h holds what another processor needs"
#endif
