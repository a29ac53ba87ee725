/*
 * sandbox/microvm/proven.h: remembers that a microVM has run a command here, since finding out takes a boot.
 * That holds until the machine restarts, a start fails, or QEMU, the chosen kernel or the image is another.
 */
#pragma once

#include "sandbox/sandbox.h"

/* The file that says so. The caller frees it. */
char *microvm_proven_file(const struct sandbox_options *options);
