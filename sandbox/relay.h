/*
 * sandbox/relay.h: carries many connections over one channel. The guest's end accepts them and the host's
 * end hands them to the proxy. Each has a window, so that a slow one holds up no other. Both compile this.
 */
#pragma once

#include "util/base.h"

#define RELAY_CONNECTIONS 128 /* further ones wait to be accepted */

struct relay_listener {
	int fd;
	uint16_t port;
};

struct relay_end {
	int channel;
	ARRAY(struct relay_listener) listeners;
	/* Returns a socket for a connection that the other end accepted on `port`, or -1. May be NULL. */
	int (*open)(void *context, uint16_t port);
	void *context;
};

/* Works until the channel closes or carries nonsense, then closes every connection. */
void relay_run(const struct relay_end *end);
