/* sandbox/proxy.h: a set-up's only way out: an HTTP proxy, on the host, that allows a list of servers. */
#pragma once

#include "util/strvec.h"

struct proxy_report {
	struct strvec refused; /* each "host:port" that the proxy turned away */
	bool network_failed;   /* an allowed host could not be reached */
};

struct proxy;

/* Where the guest should listen: the proxy's port, and that of each allowed server on the host's loopback. */
void proxy_ports(struct strvec *out, const char *const *hosts);

/* Serves the relay on `channel` from other threads, noting refusals and failures in `report`. */
struct proxy *proxy_start(int channel, const char *const *hosts, struct proxy_report *report);

/* Ends every connection. Only then may the report be read. */
void proxy_stop(struct proxy *proxy);
