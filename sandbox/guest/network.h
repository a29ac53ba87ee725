/* sandbox/guest/network.h: finds out what a job wanted of a network that is only its own loopback. */
#pragma once

#include "util/base.h"

/* The descriptors in `sockets`. */
enum {
	NETWORK_NAMES,
	NETWORK_TCP4,
	NETWORK_TCP6,
	NETWORK_SOCKETS
};

/* It lives as long as the supervisor, so it has no release. */
struct network {
	int sockets[NETWORK_SOCKETS]; /* call network_read when one is readable; -1 if it is missing */
	struct port *ports;	      /* indexed by number */
	size_t harmless_refusals;     /* those at ports where the job itself listened, before or after */
	bool asked_for_name;
};

/* Call it once the job's loopback is up. */
struct network network_start(void);
void network_read(struct network *network);

/* DENIED_NETWORK and DENIED_SERVICE, as they apply. */
unsigned network_denials(struct network *network);
