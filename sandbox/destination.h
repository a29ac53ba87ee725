/* sandbox/destination.h: where a request to the proxy wants to go, and whether it may. */
#pragma once

#include "util/buf.h"

/* `host` is in lower case, and an IPv6 address keeps its brackets. */
struct destination {
	char host[256];
	uint16_t port;
};

/* Reads "host" or "host:port". With no port, it is `fallback`. */
bool destination_parse(struct destination *out, struct span authority, uint16_t fallback);

/* `hosts` is as a layer's recipe has it. */
bool destination_is_allowed(const struct destination *destination, const char *const *hosts);

bool destination_is_loopback(const struct destination *destination);

/*
 * Reads the head of a request, up to and with its empty line. For CONNECT it leaves `forward` empty; for any
 * other it puts there the head that the server should get. False if this is no request for a proxy.
 */
bool destination_of_request(struct destination *out, struct buf *forward, struct span head);
