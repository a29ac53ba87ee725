/* sandbox/boot.h: what all kinds share in bringing a guest up. */
#pragma once

#include "sandbox/link.h"
#include "sandbox/protocol.h"
#include "sandbox/view.h"
#include "util/cache.h"

/* What is asked for. */
struct boot_plan {
	const struct sandbox_options *options;
	struct view view;
	enum layer_use layer_use;
	struct strvec layers; /* entries in the cache, top first; or the draft of one */
};

/* One attempt to start a guest, and then the running guest. Begin with boot_prepare. */
struct boot {
	struct launch launch; /* already hands over GUEST_CHANNEL_FD and GUEST_RELAY_FD */
	int channel, relay;   /* our ends of those */
	struct config config;
	struct link *link;
	struct courier *courier;  /* NULL if the guest can see the host's files */
	struct cache_entry spill; /* shown as GUEST_SPILL, if there is one */
	size_t memory;		  /* what all the jobs may use together */
	size_t slots;		  /* how many jobs may run at once */
	double slowness;
	double patience; /* as in struct stall: unless 0, a boot that stalls is given up early */
};

#define AUTO_BOOT AUTO(boot_release) struct boot

/* Whatever fails in here makes boot_finish fail. */
struct boot boot_prepare(const struct boot_plan *plan, size_t memory);
void boot_release(struct boot *boot);

/* Starts the launch, and waits up to `seconds` for the guest to be ready. */
int boot_finish(struct boot *boot, const struct boot_plan *plan, double seconds, struct error *err);

/* The two halves of boot_finish, for a guest that must be sent files in between. */
int boot_launch(struct boot *boot, struct error *err);
int boot_configure(struct boot *boot, const struct boot_plan *plan, double seconds, struct error *err);

/* The machine's memory, or the container's if that is less. */
size_t host_memory(void);
