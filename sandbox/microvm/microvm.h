/* sandbox/microvm/microvm.h: the guest on a kernel of its own, in QEMU. */
#pragma once

#include "sandbox/boot.h"

int microvm_check(struct error *err);

/* For LAYER_BUILD it first makes an empty disk image in the plan's draft. */
int microvm_boot(struct boot *out, const struct boot_plan *plan, struct error *err);
