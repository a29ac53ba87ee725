/* sandbox/probe.h: what this machine can do for a microVM, found by trying. */
#pragma once

#include "sandbox/sandbox.h"

struct sandbox_probe {
	char *kernel;		   /* its release, and where it came from */
	char *kvm_problem;	   /* why guests are emulated, and any remedy; NULL under KVM */
	char *confinement_problem; /* why QEMU runs outside bubblewrap, and the remedy; NULL inside it */
	double seconds;		   /* that the boot took */
};

#define AUTO_SANDBOX_PROBE AUTO(sandbox_probe_release) struct sandbox_probe

void sandbox_probe_release(struct sandbox_probe *probe);

/*
 * Boots a microVM, fetching a kernel first if need be. KVM is tried again even if it failed before. On
 * failure `out` holds as much as was learnt. The observer hears of progress, but gets no notice.
 */
int sandbox_probe(struct sandbox_probe *out, const struct halt *halt, const struct observer *observer,
		  struct error *err);
