/* sandbox/container/container.h: the guest in a container of Podman's or Docker's. */
#pragma once

#include "sandbox/boot.h"
#include "sandbox/container/engine.h"

int podman_check(struct error *err);
int docker_check(struct error *err);
int container_boot(struct boot *out, const struct boot_plan *plan, struct error *err);
